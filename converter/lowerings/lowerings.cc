#include "converter/lowerings/lowerings.h"

#include "converter/lowerings/families.h"

namespace opshift {

std::vector<Lowerings> AllLowerings() { return {MlLowerings()}; }

}  // namespace opshift
