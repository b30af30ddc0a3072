// The one boundary between the IR and protobuf messages. Internal.
//
// ToProto(FromProto(m)) equals m for any message, valid or not. Tensors that are ranges of the source file
// cross the boundary marked: see MarkSourceRange.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/functional/function_ref.h"
#include "ir/model.h"
#include "onnx/onnx_pb.h"

namespace opshift::ir {

// These move the contents out of the message.
Model FromProto(onnx::ModelProto proto);
std::unique_ptr<Function> FromProto(onnx::FunctionProto proto);
Attribute FromProto(onnx::AttributeProto proto);

// Inserts the nodes of `fragment` before `position`, and takes over its value_info. Names resolve through
// `names`, which gains the values that the nodes define.
std::vector<Node*> InsertFragment(onnx::GraphProto fragment, Graph& graph, Node* position,
                                  absl::flat_hash_map<std::string_view, Value*>& names);

// Fills the empty message of one tensor. Writers and views put their own in place of ExportTensor.
using TensorExporter = absl::FunctionRef<void(const Tensor&, onnx::TensorProto&)>;
void ExportTensor(const Tensor& tensor, onnx::TensorProto& out);

// `out` must be empty. It may live on an arena.
void ToProto(const Model& model, onnx::ModelProto& out, TensorExporter tensors = ExportTensor);
// The same in parts, for callers that need not hold all nodes at once: all but the main graph's nodes, and a node.
void FrameToProto(const Model& model, onnx::ModelProto& out, TensorExporter tensors);
void ToProto(const Node& node, onnx::NodeProto& out, TensorExporter tensors);
onnx::ModelProto ToProto(const Model& model);
onnx::FunctionProto ToProto(const Function& function);
onnx::AttributeProto ToProto(const Attribute& attribute);

}  // namespace opshift::ir
