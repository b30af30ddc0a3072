// Questions about a model's message that several parts of the verifier ask.
#pragma once

#include <string_view>
#include <vector>

#include "absl/functional/function_ref.h"
#include "onnx/onnx_pb.h"

namespace opshift::verify {

// The inputs that a caller must feed: those without an initializer.
std::vector<const onnx::ValueInfoProto*> RequiredInputs(const onnx::GraphProto& graph);

// The node, and the nodes of its subgraphs at any depth.
void ForEachNode(const onnx::NodeProto& node, absl::FunctionRef<void(const onnx::NodeProto&)> visit);
// The same for all of the main graph and the functions.
void ForEachNode(const onnx::ModelProto& model, absl::FunctionRef<void(const onnx::NodeProto&)> visit);

// Whether an initializer or an attribute, at any depth, is external.
bool UsesDataFiles(const onnx::ModelProto& model);

// The node's inputs, and all names that its subgraphs use.
std::vector<std::string_view> UsedNames(const onnx::NodeProto& node);

}  // namespace opshift::verify
