// Quantisation written as arithmetic, for layouts and types that the target's operators lack. Internal.
#pragma once

#include "converter/rewrite/idioms.h"

namespace opshift {

// The element type that a QuantizeLinear node gives.
DataType QuantizedType(Builder& b);

// Replaces a QuantizeLinear node. A per-tensor one stays to saturate, where the target has it for the type.
absl::Status QuantizeByArithmetic(Builder& b);

// Replaces a DequantizeLinear node.
absl::Status DequantizeByArithmetic(Builder& b);

}  // namespace opshift
