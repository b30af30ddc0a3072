// The operators of ai.onnx.ml.
#include "converter/adapters/families.h"

namespace opshift {

Rules MlRules() { return {}; }

}  // namespace opshift
