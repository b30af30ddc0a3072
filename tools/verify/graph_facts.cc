#include "tools/verify/graph_facts.h"

#include <algorithm>

#include "absl/container/flat_hash_set.h"

namespace opshift::verify {

std::vector<const onnx::ValueInfoProto*> RequiredInputs(const onnx::GraphProto& graph) {
  absl::flat_hash_set<std::string_view> initialized;
  for (const auto& tensor : graph.initializer()) initialized.insert(tensor.name());
  for (const auto& tensor : graph.sparse_initializer()) initialized.insert(tensor.values().name());
  std::vector<const onnx::ValueInfoProto*> inputs;
  for (const auto& input : graph.input()) {
    if (!initialized.contains(input.name())) inputs.push_back(&input);
  }
  return inputs;
}

void ForEachNode(const onnx::NodeProto& node, absl::FunctionRef<void(const onnx::NodeProto&)> visit) {
  visit(node);
  for (const auto& attribute : node.attribute()) {
    for (const auto& inner : attribute.g().node()) ForEachNode(inner, visit);
    for (const auto& graph : attribute.graphs()) {
      for (const auto& inner : graph.node()) ForEachNode(inner, visit);
    }
  }
}

void ForEachNode(const onnx::ModelProto& model, absl::FunctionRef<void(const onnx::NodeProto&)> visit) {
  for (const auto& node : model.graph().node()) ForEachNode(node, visit);
  for (const auto& function : model.functions()) {
    for (const auto& node : function.node()) ForEachNode(node, visit);
  }
}

bool UsesDataFiles(const onnx::ModelProto& model) {
  const auto is_external = [](const onnx::TensorProto& tensor) { return tensor.external_data_size() > 0; };
  bool found = std::ranges::any_of(model.graph().initializer(), is_external);
  ForEachNode(model, [&](const onnx::NodeProto& node) {
    for (const auto& attribute : node.attribute()) {
      found |= is_external(attribute.t()) || std::ranges::any_of(attribute.g().initializer(), is_external);
    }
  });
  return found;
}

std::vector<std::string_view> UsedNames(const onnx::NodeProto& node) {
  std::vector<std::string_view> names;
  ForEachNode(node, [&](const onnx::NodeProto& user) {
    names.insert(names.end(), user.input().begin(), user.input().end());
    for (const auto& attribute : user.attribute()) {
      for (const auto& output : attribute.g().output()) names.push_back(output.name());
    }
  });
  std::erase(names, "");
  return names;
}

}  // namespace opshift::verify
