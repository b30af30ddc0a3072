// The ONNX checker, in linear time and a batch of nodes at a time. Internal.
//
// Each function adds at most one kMalformed fault, and then returns false.
#pragma once

#include <string_view>
#include <vector>

#include "converter/check/fault.h"
#include "converter/check/scope.h"
#include "onnx/onnx_pb.h"

namespace opshift::check {

// Everything but the main graph's nodes and outputs. The graph must have neither.
bool CheckFrame(const onnx::ModelProto& view, std::vector<Fault>& faults);
// The view's graph is a batch, and `earlier` are names that the nodes before it define.
bool CheckBatch(const onnx::ModelProto& view, const std::vector<std::string_view>& earlier, std::vector<Fault>& faults);
// After the last batch.
bool CheckOutputs(const onnx::GraphProto& frame, const Scope& scope, std::vector<Fault>& faults);

}  // namespace opshift::check
