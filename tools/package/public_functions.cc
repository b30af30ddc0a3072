// The linker takes from a static library only what is used. This uses all that libopshift.so offers.
#include <tuple>

#include "converter/opshift.h"

namespace opshift {

[[gnu::used]] constexpr std::tuple kPublicFunctions = {
    &Check, &Convert, &ConvertFile, &ConvertVersion, &FromProto, &GetRefusal, &Load, &Save, &ToProto, &Version,
};

}  // namespace opshift
