// Malformed nodes on which libonnx's inference would crash or run out of memory. Internal.
#pragma once

#include "onnx/defs/schema.h"

namespace opshift {

// The schema's inference function. On such a node it throws onnx::InferenceError instead.
onnx::InferenceFunction GuardedInference(const onnx::OpSchema& schema);

}  // namespace opshift
