#include "ir/serde.h"

namespace opshift::ir {
namespace {

void Export(const Graph& graph, onnx::GraphProto& out, TensorExporter tensors);

void Export(const SparseTensor& sparse, onnx::SparseTensorProto& out, TensorExporter tensors) {
  out.MergeFrom(sparse.rest);
  if (sparse.values) tensors(*sparse.values, *out.mutable_values());
  if (sparse.indices) tensors(*sparse.indices, *out.mutable_indices());
}

void Export(const Attribute& attribute, onnx::AttributeProto& out, TensorExporter tensors) {
  out.MergeFrom(attribute.proto);
  if (!attribute.contents) return;
  const AttributeContents& contents = *attribute.contents;
  if (contents.tensor) tensors(*contents.tensor, *out.mutable_t());
  if (contents.sparse_tensor) Export(*contents.sparse_tensor, *out.mutable_sparse_tensor(), tensors);
  if (contents.graph) Export(*contents.graph, *out.mutable_g(), tensors);
  for (const Tensor& tensor : contents.tensors) tensors(tensor, *out.add_tensors());
  for (const SparseTensor& sparse : contents.sparse_tensors) Export(sparse, *out.add_sparse_tensors(), tensors);
  for (const auto& graph : contents.graphs) Export(*graph, *out.add_graphs(), tensors);
}

void ExportNodes(const Graph& graph, google::protobuf::RepeatedPtrField<onnx::NodeProto>& nodes,
                 TensorExporter tensors) {
  nodes.Reserve(static_cast<int>(graph.node_count()));
  for (const Node* node = graph.first(); node; node = node->next()) ToProto(*node, *nodes.Add(), tensors);
}

void ExportFrame(const Graph& graph, onnx::GraphProto& out, TensorExporter tensors) {
  out.MergeFrom(graph.header);
  for (const auto& tensor : graph.initializers()) tensors(*tensor, *out.add_initializer());
  for (const auto& sparse : graph.sparse_initializers()) Export(*sparse, *out.add_sparse_initializer(), tensors);
}

void Export(const Graph& graph, onnx::GraphProto& out, TensorExporter tensors) {
  ExportFrame(graph, out, tensors);
  ExportNodes(graph, *out.mutable_node(), tensors);
}

void Export(const Function& function, onnx::FunctionProto& out, TensorExporter tensors) {
  out.MergeFrom(function.header);
  ExportNodes(function.body, *out.mutable_node(), tensors);
  *out.mutable_value_info() = function.body.header.value_info();
  for (const Attribute& attribute : function.defaults) Export(attribute, *out.add_attribute_proto(), tensors);
}

}  // namespace

void ExportTensor(const Tensor& tensor, onnx::TensorProto& out) {
  out.MergeFrom(tensor.proto());
  if (tensor.source_range()) MarkSourceRange(out, *tensor.source_range());
}

void ToProto(const Node& node, onnx::NodeProto& out, TensorExporter tensors) {
  const auto name = [](const Value* value) { return value ? std::string_view(value->name()) : std::string_view(""); };
  out.MergeFrom(node.header);
  for (const Value* input : node.inputs()) out.add_input(name(input));
  for (const Value* output : node.outputs()) out.add_output(name(output));
  for (const Attribute& attribute : node.attributes) Export(attribute, *out.add_attribute(), tensors);
}

void ToProto(const Model& model, onnx::ModelProto& out, TensorExporter tensors) {
  FrameToProto(model, out, tensors);
  if (model.graph) ExportNodes(*model.graph, *out.mutable_graph()->mutable_node(), tensors);
}

void FrameToProto(const Model& model, onnx::ModelProto& out, TensorExporter tensors) {
  out.MergeFrom(model.header);
  if (model.graph) ExportFrame(*model.graph, *out.mutable_graph(), tensors);
  for (const auto& function : model.functions) Export(*function, *out.add_functions(), tensors);
  for (const TrainingInfo& training : model.training) {
    onnx::TrainingInfoProto& info = *out.add_training_info();
    info.MergeFrom(training.header);
    if (training.initialization) Export(*training.initialization, *info.mutable_initialization(), tensors);
    if (training.algorithm) Export(*training.algorithm, *info.mutable_algorithm(), tensors);
  }
}

onnx::ModelProto ToProto(const Model& model) {
  onnx::ModelProto out;
  ToProto(model, out);
  return out;
}

onnx::FunctionProto ToProto(const Function& function) {
  onnx::FunctionProto out;
  Export(function, out, ExportTensor);
  return out;
}

onnx::AttributeProto ToProto(const Attribute& attribute) {
  onnx::AttributeProto out;
  Export(attribute, out, ExportTensor);
  return out;
}

}  // namespace opshift::ir
