// A copy of a model without its weights, for libonnx's checker and inference. Internal.
#pragma once

#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "converter/check/fault.h"
#include "ir/model.h"

namespace opshift::check {

// The checker stops at its first complaint. So the irregularities that real models have are noted here and
// evened out in the copy, and a node that has no usable schema moves to this domain.
inline constexpr std::string_view kUncheckedDomain = "opshift.unchecked";

// Fills the empty `view`. Small tensors that inference reads are loaded; the rest become external ones that
// name no file. Unnamed nodes take the name of their first output.
absl::Status BuildView(const ir::Model& model, const ir::TensorReader& reader, onnx::ModelProto& view,
                       std::vector<Fault>& faults);

}  // namespace opshift::check
