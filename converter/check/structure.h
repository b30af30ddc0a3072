// The ONNX checker, in linear time. Internal.
#pragma once

#include <vector>

#include "converter/check/fault.h"
#include "onnx/onnx_pb.h"

namespace opshift::check {

// Stops at the first malformed part.
void CheckStructure(const onnx::ModelProto& view, std::vector<Fault>& faults);

}  // namespace opshift::check
