#include "converter/lowerings/lowerings.h"

namespace opshift {

std::vector<Lowerings> AllLowerings() { return {}; }

}  // namespace opshift
