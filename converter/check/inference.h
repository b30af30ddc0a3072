// libonnx's strict shape inference, in linear time and past the first fault. Internal.
#pragma once

#include "converter/check/fault.h"
#include "onnx/onnx_pb.h"

namespace opshift::check {

// The view must have passed the checker and the call limits. It gains the inferred types.
void CheckInference(onnx::ModelProto& view, Findings& findings);

}  // namespace opshift::check
