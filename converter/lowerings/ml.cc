// The operators of ai.onnx.ml.
#include "converter/lowerings/families.h"

namespace opshift {

Lowerings MlLowerings() { return {}; }

}  // namespace opshift
