#include "converter/check/scope.h"

#include <algorithm>

namespace opshift::check {
namespace {

using google::protobuf::Arena;

// Above the size of any value that inference reads.
constexpr size_t kMaxConstantBytes = 2 << 20;

template <typename Type, typename Dims>
void Declare(Type& type, int32_t element_type, const Dims& dims) {
  type.set_elem_type(element_type);
  onnx::TensorShapeProto& shape = *type.mutable_shape();
  for (const int64_t dim : dims) shape.add_dim()->set_dim_value(dim);
}

}  // namespace

Scope::Scope(const onnx::GraphProto& frame, size_t node_count) {
  entries_.reserve(node_count + frame.initializer_size() + frame.input_size());
  // Where a name has several types, the last one here is the one that libonnx takes.
  onnx::TypeProto type;
  for (const onnx::TensorProto& tensor : frame.initializer()) {
    Declare(*type.mutable_tensor_type(), tensor.data_type(), tensor.dims());
    const bool readable =
        tensor.data_location() != onnx::TensorProto::EXTERNAL && tensor.ByteSizeLong() <= kMaxConstantBytes;
    entries_[tensor.name()] = {.type = Keep(type), .initializer = readable ? &tensor : nullptr, .defined_in = 0};
    type.mutable_tensor_type()->Clear();
  }
  for (const onnx::SparseTensorProto& sparse : frame.sparse_initializer()) {
    Declare(*type.mutable_sparse_tensor_type(), sparse.values().data_type(), sparse.dims());
    entries_[sparse.values().name()] = {.type = Keep(type), .defined_in = 0};
    type.Clear();
  }
  for (const auto* list : {&frame.value_info(), &frame.input(), &frame.output()}) {
    for (const onnx::ValueInfoProto& value : *list) {
      if (value.has_type()) entries_[value.name()].type = Keep(value.type());
    }
  }
  for (const onnx::ValueInfoProto& input : frame.input()) entries_[input.name()].defined_in = 0;
}

std::vector<std::string_view> Scope::Enter(const onnx::GraphProto& batch) {
  ++batch_;
  mentioned_.clear();
  for (const onnx::NodeProto& node : batch.node()) {
    MentionUses(node);
    for (const std::string& output : node.output()) {
      if (output.empty()) continue;
      const auto [entry, is_new] = entries_.try_emplace(Keep(output), Entry{.mentioned_in = batch_});
      if (!is_new) Mention(entry);
      entry->second.defined_in = batch_;
    }
  }
  std::vector<std::string_view> earlier;
  for (const auto& [name, entry] : mentioned_) {
    if (entry.defined_in != kNever) earlier.push_back(name);
  }
  return earlier;
}

void Scope::Mention(Entries::iterator entry) {
  if (entry == entries_.end() || entry->second.mentioned_in == batch_) return;
  entry->second.mentioned_in = batch_;
  mentioned_.emplace_back(*entry);
}

void Scope::MentionUses(const onnx::NodeProto& node) {
  for (const std::string& input : node.input()) Mention(entries_.find(input));
  for (const onnx::AttributeProto& attribute : node.attribute()) {
    if (attribute.has_g()) MentionAll(attribute.g());
    for (const onnx::GraphProto& graph : attribute.graphs()) MentionAll(graph);
  }
}

void Scope::MentionAll(const onnx::GraphProto& subgraph) {
  for (const onnx::ValueInfoProto& output : subgraph.output()) Mention(entries_.find(output.name()));
  for (const onnx::NodeProto& node : subgraph.node()) {
    MentionUses(node);
    for (const std::string& output : node.output()) Mention(entries_.find(output));
  }
}

void Scope::Introduce(onnx::GraphProto& batch) const {
  const int own_nodes = batch.node_size();
  for (const auto& [name, entry] : mentioned_) {
    if (entry.initializer) *batch.add_initializer() = *entry.initializer;
    if (entry.constant) *batch.add_node() = *entry.constant;
    if (entry.constant || !entry.type.data()) continue;
    onnx::ValueInfoProto& value = *batch.add_value_info();
    value.set_name(name);
    if (!value.mutable_type()->ParseFromString(entry.type)) value.clear_type();
  }
  auto& nodes = *batch.mutable_node();
  std::rotate(nodes.pointer_begin(), nodes.pointer_begin() + own_nodes, nodes.pointer_end());
}

void Scope::Learn(const onnx::GraphProto& batch) {
  for (const onnx::ValueInfoProto& value : batch.value_info()) {
    if (const auto entry = entries_.find(value.name()); entry != entries_.end())
      entry->second.type = Keep(value.type());
  }
  for (const onnx::NodeProto& node : batch.node()) {
    if (node.op_type() != "Constant" || !node.domain().empty() || node.ByteSizeLong() > kMaxConstantBytes) continue;
    const auto entry = entries_.find(node.output(0));
    if (entry == entries_.end() || entry->second.constant) continue;
    entry->second.constant = Arena::Create<onnx::NodeProto>(&arena_, node);
  }
}

bool Scope::Defines(std::string_view name) const {
  const auto entry = entries_.find(name);
  return entry != entries_.end() && entry->second.defined_in != kNever;
}

std::string_view Scope::Keep(std::string_view name) {
  char* bytes = Arena::CreateArray<char>(&arena_, name.size());
  return {bytes, name.copy(bytes, name.size())};
}

std::string_view Scope::Keep(const onnx::TypeProto& type) {
  uint8_t* bytes =
      Arena::CreateArray<uint8_t>(&arena_, type.ByteSizeLong() + 1);  // Never null, even for an empty type.
  const uint8_t* end = type.SerializeWithCachedSizesToArray(bytes);
  return {reinterpret_cast<const char*>(bytes), reinterpret_cast<const char*>(end)};
}

}  // namespace opshift::check
