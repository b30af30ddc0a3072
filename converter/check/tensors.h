// What must hold of tensors whose values the ONNX checker does not see, or does not count. Internal.
#pragma once

#include <vector>

#include "absl/status/status.h"
#include "converter/check/fault.h"
#include "ir/io/source.h"
#include "ir/model.h"

namespace opshift::check {

// Each inline tensor's size against its shape, and the sparse indices that are on disk, in bounded memory.
// Stops at the first fault. `source` is null for a model without files.
absl::Status CheckTensors(const ir::Model& model, const io::Source* source, std::vector<Fault>& faults);

}  // namespace opshift::check
