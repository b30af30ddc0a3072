// Values, nodes and graphs. Internal.
//
// Each object keeps the message that it came from, less the parts that it models. That is how fields we do
// not know survive. Nothing is freed before its graph is, so a pointer to a removed node stays valid.
#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "absl/types/span.h"
#include "ir/tensor.h"
#include "onnx/onnx_pb.h"

namespace opshift::ir {

class Graph;
class Node;

struct Use {
  Node* node;
  int input;
};

// A named edge. Nodes of nested graphs use the values of enclosing graphs directly.
class Value {
 public:
  Value(Graph* graph, std::string name) : name_(std::move(name)), graph_(graph) {}
  Value(const Value&) = delete;
  Value& operator=(const Value&) = delete;

  const std::string& name() const { return name_; }
  Graph* graph() const { return graph_; }
  Node* producer() const { return producer_; }
  const Tensor* initializer() const { return initializer_; }
  const SparseTensor* sparse_initializer() const { return sparse_initializer_; }
  bool is_input() const { return is_input_; }
  // Of its own graph or a nested one.
  bool is_output() const { return is_output_; }
  bool is_defined() const { return producer_ || initializer_ || sparse_initializer_ || is_input_; }
  bool is_used() const { return !uses_.empty() || is_output_; }
  absl::Span<const Use> uses() const { return uses_; }

  // What the model says in an input, output or value_info entry; null if nothing.
  const onnx::TypeProto* declared_type() const { return info_ && info_->has_type() ? &info_->type() : nullptr; }

  // For the running pass to find its own record of this value without hashing.
  mutable uint32_t slot = 0;

 private:
  friend class Graph;
  friend class Node;
  friend class ProtoImporter;

  bool is_input_ = false;
  bool is_output_ = false;
  std::string name_;
  Graph* graph_;
  Node* producer_ = nullptr;
  Tensor* initializer_ = nullptr;
  SparseTensor* sparse_initializer_ = nullptr;
  const onnx::ValueInfoProto* info_ = nullptr;
  absl::InlinedVector<Use, 1> uses_;
};

// The tensors and graphs of an attribute.
struct AttributeContents {
  std::optional<Tensor> tensor;
  std::vector<Tensor> tensors;
  std::optional<SparseTensor> sparse_tensor;
  std::vector<SparseTensor> sparse_tensors;
  std::unique_ptr<Graph> graph;
  std::vector<std::unique_ptr<Graph>> graphs;
};

struct Attribute {
  Attribute();
  Attribute(Attribute&&) noexcept;
  Attribute& operator=(Attribute&&) noexcept;
  ~Attribute();

  const std::string& name() const { return proto.name(); }
  // In a function: the value is the caller's attribute named proto.ref_attr_name().
  bool is_reference() const { return !proto.ref_attr_name().empty(); }
  const Tensor* tensor() const { return contents && contents->tensor ? &*contents->tensor : nullptr; }
  Graph* graph() const { return contents ? contents->graph.get() : nullptr; }

  onnx::AttributeProto proto;                   // Numbers, strings and types.
  std::unique_ptr<AttributeContents> contents;  // Null if there are no tensors or graphs.
};

class Node {
 public:
  explicit Node(Graph* graph) : graph_(graph) {}
  Node(const Node&) = delete;
  Node& operator=(const Node&) = delete;

  const std::string& op_type() const { return header.op_type(); }
  const std::string& domain() const { return header.domain(); }
  const std::string& name() const { return header.name(); }
  // For messages: the name, or else that of an output.
  const std::string& label() const;

  Graph* graph() const { return graph_; }
  Node* next() const { return next_; }
  Node* previous() const { return previous_; }
  bool is_removed() const { return removed_; }

  // Absent optional inputs and outputs are null, and so are those past the end.
  absl::Span<Value* const> inputs() const { return inputs_; }
  absl::Span<Value* const> outputs() const { return outputs_; }
  Value* input(size_t index) const { return index < inputs_.size() ? inputs_[index] : nullptr; }
  Value* output(size_t index) const { return index < outputs_.size() ? outputs_[index] : nullptr; }

  // These grow the list as needed. SetOutput takes the value from the node that produced it.
  void SetInput(size_t index, Value* value);
  void SetOutput(size_t index, Value* value);
  void TruncateInputs(size_t count);
  void TruncateOutputs(size_t count);

  const Attribute* FindAttribute(std::string_view name) const;
  Attribute* FindAttribute(std::string_view name);
  void SetAttribute(Attribute attribute);
  bool RemoveAttribute(std::string_view name);

  // The graphs of this node's attributes, without those nested in them.
  absl::InlinedVector<Graph*, 2> subgraphs() const;

  onnx::NodeProto header;  // Everything but inputs, outputs and attributes.
  std::vector<Attribute> attributes;

 private:
  friend class Graph;

  Graph* graph_;
  Node* next_ = nullptr;
  Node* previous_ = nullptr;
  bool removed_ = false;
  absl::InlinedVector<Value*, 2> inputs_;
  absl::InlinedVector<uint32_t, 4> use_positions_;  // Where each input lists this use, for removal in O(1).
  absl::InlinedVector<Value*, 1> outputs_;
};

// An ordered list of nodes. Inserting, moving and removing one take constant time.
class Graph {
 public:
  Graph();
  Graph(const Graph&) = delete;
  Graph& operator=(const Graph&) = delete;
  ~Graph();

  const std::string& name() const { return header.name(); }
  Node* first() const { return first_; }
  Node* last() const { return last_; }
  size_t node_count() const { return node_count_; }

  absl::Span<Value* const> inputs() const { return inputs_; }
  absl::Span<Value* const> outputs() const { return outputs_; }
  // All that were ever made in this graph, in order of creation.
  const std::deque<Value>& values() const { return values_; }
  std::deque<Value>& values() { return values_; }

  Value* NewValue(std::string name);
  // An empty node before `position`, or at the end if that is null.
  Node* Insert(Node* position);
  void Move(Node* node, Node* position);
  // Unlinks the node and gives up its uses, those inside its subgraphs too. Its outputs become undefined.
  void Remove(Node* node);

  void AddInput(Value* value, onnx::TypeProto type);
  void AddOutput(Value* value, onnx::TypeProto type);
  // Stops listing initializers as inputs, which makes them constants from IR 4 on.
  void RemoveInitializersFromInputs();

  // The value takes the tensor's name.
  Value* AddInitializer(Tensor tensor);
  // For a value of this graph that nothing defines. The tensor takes the value's name.
  void SetInitializer(Value* value, Tensor tensor);
  // Takes away the input entry too, if there is one.
  void RemoveInitializers(absl::Span<Value* const> values);
  const std::vector<std::unique_ptr<Tensor>>& initializers() const { return initializers_; }
  const std::vector<std::unique_ptr<SparseTensor>>& sparse_initializers() const { return sparse_initializers_; }

  // Deletes the value_info entries of these values.
  void RemoveValueInfo(absl::Span<Value* const> values);

  // Everything but nodes and initializers. Values point into its input, output and value_info entries, so
  // add and remove those through the methods above.
  onnx::GraphProto header;

 private:
  friend class ProtoImporter;

  void Link(Node* node, Node* position);
  void Unlink(Node* node);
  template <typename Predicate>
  void RemoveInputsIf(Predicate drop);

  std::deque<Node> nodes_;
  std::deque<Value> values_;
  Node* first_ = nullptr;
  Node* last_ = nullptr;
  size_t node_count_ = 0;
  std::vector<Value*> inputs_;
  std::vector<Value*> outputs_;
  std::vector<std::unique_ptr<Tensor>> initializers_;
  std::vector<std::unique_ptr<SparseTensor>> sparse_initializers_;
};

}  // namespace opshift::ir
