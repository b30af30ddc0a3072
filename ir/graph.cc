#include "ir/graph.h"

#include <algorithm>
#include <utility>

#include "absl/container/flat_hash_set.h"

namespace opshift::ir {
namespace {

void DropUses(Node& node) {
  node.TruncateInputs(0);
  for (const Graph* graph : node.subgraphs()) {
    for (Node* inner = graph->first(); inner; inner = inner->next()) DropUses(*inner);
  }
}

// Swaps pointers, not contents, so that values keep pointing at the entries that stay.
template <typename Predicate>
void EraseEntries(google::protobuf::RepeatedPtrField<onnx::ValueInfoProto>& entries, Predicate drop) {
  int kept = 0;
  for (int i = 0; i < entries.size(); ++i) {
    if (!drop(i, entries[i])) entries.SwapElements(kept++, i);
  }
  entries.DeleteSubrange(kept, entries.size() - kept);
}

}  // namespace

Attribute::Attribute() = default;
Attribute::Attribute(Attribute&&) noexcept = default;
Attribute& Attribute::operator=(Attribute&&) noexcept = default;
Attribute::~Attribute() = default;

const std::string& Node::label() const {
  for (const Value* output : outputs_) {
    if (output && name().empty()) return output->name();
  }
  return name();
}

void Node::SetInput(size_t index, Value* value) {
  if (index >= inputs_.size()) {
    inputs_.resize(index + 1);
    use_positions_.resize(index + 1);
  }
  if (Value* old = inputs_[index]) {
    const Use moved = old->uses_.back();
    old->uses_[use_positions_[index]] = moved;
    moved.node->use_positions_[moved.input] = use_positions_[index];
    old->uses_.pop_back();
  }
  inputs_[index] = value;
  if (value) {
    use_positions_[index] = value->uses_.size();
    value->uses_.push_back({this, static_cast<int>(index)});
  }
}

void Node::SetOutput(size_t index, Value* value) {
  if (index >= outputs_.size()) outputs_.resize(index + 1);
  if (Value* old = std::exchange(outputs_[index], nullptr)) old->producer_ = nullptr;
  if (!value) return;
  if (Node* previous = std::exchange(value->producer_, this)) {
    std::replace(previous->outputs_.begin(), previous->outputs_.end(), value, static_cast<Value*>(nullptr));
  }
  outputs_[index] = value;
}

void Node::TruncateInputs(size_t count) {
  while (inputs_.size() > count) {
    SetInput(inputs_.size() - 1, nullptr);
    inputs_.pop_back();
    use_positions_.pop_back();
  }
}

void Node::TruncateOutputs(size_t count) {
  while (outputs_.size() > count) {
    SetOutput(outputs_.size() - 1, nullptr);
    outputs_.pop_back();
  }
}

const Attribute* Node::FindAttribute(std::string_view name) const {
  for (const Attribute& attribute : attributes) {
    if (attribute.name() == name) return &attribute;
  }
  return nullptr;
}

Attribute* Node::FindAttribute(std::string_view name) {
  return const_cast<Attribute*>(std::as_const(*this).FindAttribute(name));
}

void Node::SetAttribute(Attribute attribute) {
  Attribute* existing = FindAttribute(attribute.name());
  if (!existing) {
    attributes.push_back(std::move(attribute));
    return;
  }
  if (existing->proto.has_doc_string()) attribute.proto.set_doc_string(existing->proto.doc_string());
  *existing = std::move(attribute);
}

bool Node::RemoveAttribute(std::string_view name) {
  return std::erase_if(attributes, [&](const Attribute& attribute) { return attribute.name() == name; }) > 0;
}

absl::InlinedVector<Graph*, 2> Node::subgraphs() const {
  absl::InlinedVector<Graph*, 2> graphs;
  for (const Attribute& attribute : attributes) {
    if (!attribute.contents) continue;
    if (attribute.graph()) graphs.push_back(attribute.graph());
    for (const auto& graph : attribute.contents->graphs) graphs.push_back(graph.get());
  }
  return graphs;
}

Graph::Graph() = default;
Graph::~Graph() = default;

Value* Graph::NewValue(std::string name) { return &values_.emplace_back(this, std::move(name)); }

void Graph::Link(Node* node, Node* position) {
  node->next_ = position;
  node->previous_ = position ? position->previous_ : last_;
  (node->previous_ ? node->previous_->next_ : first_) = node;
  (position ? position->previous_ : last_) = node;
  ++node_count_;
}

void Graph::Unlink(Node* node) {
  (node->previous_ ? node->previous_->next_ : first_) = node->next_;
  (node->next_ ? node->next_->previous_ : last_) = node->previous_;
  --node_count_;
}

Node* Graph::Insert(Node* position) {
  Node* node = &nodes_.emplace_back(this);
  Link(node, position);
  return node;
}

void Graph::Move(Node* node, Node* position) {
  Unlink(node);
  Link(node, position);
}

void Graph::Remove(Node* node) {
  Unlink(node);
  node->removed_ = true;
  DropUses(*node);
  node->TruncateOutputs(0);
}

void Graph::AddInput(Value* value, onnx::TypeProto type) {
  onnx::ValueInfoProto* info = header.add_input();
  info->set_name(value->name());
  *info->mutable_type() = std::move(type);
  value->info_ = info;
  value->is_input_ = true;
  inputs_.push_back(value);
}

void Graph::AddOutput(Value* value, onnx::TypeProto type) {
  onnx::ValueInfoProto* info = header.add_output();
  info->set_name(value->name());
  *info->mutable_type() = std::move(type);
  value->is_output_ = true;
  outputs_.push_back(value);
}

template <typename Predicate>
void Graph::RemoveInputsIf(Predicate drop) {
  if (header.input().empty()) return;  // A function's inputs have no entries, and no initializers.
  EraseEntries(*header.mutable_input(), [&](int i, const auto&) { return drop(inputs_[i]); });
  std::erase_if(inputs_, [&](Value* input) {
    if (!drop(input)) return false;
    input->is_input_ = false;
    input->info_ = nullptr;
    return true;
  });
}

void Graph::RemoveInitializersFromInputs() {
  RemoveInputsIf([](const Value* input) { return input->initializer_ != nullptr; });
}

Value* Graph::AddInitializer(Tensor tensor) {
  Value* value = NewValue(tensor.name());
  SetInitializer(value, std::move(tensor));
  return value;
}

void Graph::SetInitializer(Value* value, Tensor tensor) {
  tensor.mutable_proto().set_name(value->name());
  value->initializer_ = initializers_.emplace_back(std::make_unique<Tensor>(std::move(tensor))).get();
}

void Graph::RemoveInitializers(absl::Span<Value* const> values) {
  absl::flat_hash_set<const Tensor*> doomed;
  for (const Value* value : values) doomed.insert(value->initializer_);
  RemoveInputsIf([&](const Value* input) { return input->initializer_ && doomed.contains(input->initializer_); });
  for (Value* value : values) value->initializer_ = nullptr;
  std::erase_if(initializers_, [&](const auto& tensor) { return doomed.contains(tensor.get()); });
}

void Graph::RemoveValueInfo(absl::Span<Value* const> values) {
  absl::flat_hash_set<std::string_view> doomed;
  for (Value* value : values) {
    if (!value->info_) continue;
    doomed.insert(value->name());
    if (!value->is_input_ && !value->is_output_) value->info_ = nullptr;
  }
  if (doomed.empty()) return;
  EraseEntries(*header.mutable_value_info(), [&](int, const auto& entry) { return doomed.contains(entry.name()); });
}

}  // namespace opshift::ir
