// The ONNX checker, and the limits that make inference safe to run. Internal.
#pragma once

#include <cstdint>
#include <vector>

#include "absl/status/status.h"
#include "converter/check/fault.h"
#include "onnx/onnx_pb.h"

namespace opshift::check {

inline constexpr int kMaxCallDepth = 100;
// Inference visits a function's body once for each call.
inline constexpr int64_t kMaxNodesFromCalls = 20'000'000;

// kResourceExhausted past those limits. Recursion is kInvalidArgument.
absl::Status CheckCallLimits(const onnx::ModelProto& view);

// Stops at the first malformed part.
void CheckStructure(const onnx::ModelProto& view, std::vector<Fault>& faults);

}  // namespace opshift::check
