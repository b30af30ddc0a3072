// The one way in which a rule reads its node and edits the graph. Internal.
//
// A rule reads, decides, then builds. It either edits the node in place or makes new nodes and calls Replace.
// New nodes are written in opset 13 unless the rule says otherwise, and the driver converts them in turn, so a
// rule need not know the target. A new node whose result is a small constant folds away at once: rules compute
// shapes in the graph, and that arithmetic stays only where the shapes are unknown.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "converter/rewrite/host.h"
#include "ir/status_macros.h"

namespace opshift {

using ir::DataType;
using ir::Value;
using Values = std::vector<Value*>;
using ValueSpan = absl::Span<Value* const>;

// The opset in which Builder::Op writes.
inline constexpr int kDialect = 13;

// The target cannot express the node. The reason should not name it, so that equal causes group. The driver
// adds the node, its place, and "target opset N" as a further way out.
absl::Status Refuse(std::string_view reason, std::string_view way_out = "");
// The node breaks its operator's rules.
absl::Status Malformed(std::string_view reason);

struct Attr {
  using Floats = std::vector<float>;
  using Strings = std::vector<std::string>;
  using Data = std::variant<int64_t, double, std::string, Ints, Floats, Strings, onnx::TensorProto, ir::Graph*>;

  template <typename T>
  Attr(std::string_view name, T&& value) : name(name) {
    if constexpr (std::is_integral_v<std::decay_t<T>> || std::is_enum_v<std::decay_t<T>>) {
      data = static_cast<int64_t>(value);
    } else if constexpr (std::is_convertible_v<T, std::string_view>) {
      data = std::string(value);
    } else {
      data = std::forward<T>(value);
    }
  }

  std::string_view name;
  Data data;  // A graph must come from Builder::Subgraph.
};
using Attrs = absl::Span<const Attr>;

class Builder {
 public:
  struct NewNode {
    ir::Node* node;
    int opset;
  };

  // The node is written in `version`, and is on its way to `next_opset`. `version` may be null.
  Builder(RewriteHost& host, ir::Node& node, const OperatorVersion* version, int next_opset);
  ~Builder();

  // The node.
  const ir::Node& node() const { return node_; }
  const std::string& op() const { return node_.op_type(); }
  const OperatorVersion& version() const { return *version_; }
  int target() const { return host_.TargetOf(""); }
  Value* in(size_t index) const;  // Null if absent.
  Values inputs() const;
  Value* out(size_t index) const { return node_.output(index); }
  size_t output_count() const { return node_.outputs().size(); }
  bool Used(size_t output) const { return out(output) && out(output)->is_used(); }

  // Its attributes, as this call binds them. An absent one reads as the schema's default, else as `fallback`.
  bool Has(std::string_view name);
  int64_t Int(std::string_view name, int64_t fallback = 0);
  float Float(std::string_view name, float fallback = 0);
  std::string String(std::string_view name, std::string_view fallback = "");
  Ints IntList(std::string_view name, Ints fallback = {});
  std::vector<float> FloatList(std::string_view name);
  std::vector<std::string> StringList(std::string_view name);
  const ir::Attribute* Attribute(std::string_view name);  // Null if absent.

  // What is known. The Need functions refuse where it is not; `what` names the value for the user.
  Analysis& analysis() const { return host_.analysis(); }
  const Facts& FactsOf(const Value* value) const { return analysis().Of(value); }
  DataType TypeOf(const Value* value) const { return FactsOf(value).type; }
  std::optional<int64_t> RankOf(const Value* value) const { return FactsOf(value).rank(); }
  std::optional<int64_t> LengthOf(const Value* value, int64_t axis) const { return FactsOf(value).length(axis); }
  const Literal* ConstantOf(const Value* value) const { return analysis().ConstantOf(value); }
  std::optional<Ints> IntsOf(const Value* value) const;
  absl::StatusOr<DataType> NeedType(const Value* value) const;
  absl::StatusOr<int64_t> NeedRank(const Value* value) const;
  absl::StatusOr<int64_t> NeedLength(const Value* value, int64_t axis) const;
  absl::StatusOr<Ints> NeedShape(const Value* value) const;
  absl::StatusOr<Ints> NeedInts(const Value* value, std::string_view what) const;
  absl::StatusOr<std::vector<double>> NeedNumbers(const Value* value, std::string_view what) const;
  // The axis counted from the front of `value`, or of a tensor with `more` further axes.
  absl::StatusOr<int64_t> NeedAxis(const Value* value, int64_t axis, int64_t more = 0) const;

  // Edits in place.
  void Set(const Attr& attribute);
  template <typename T>
  void Set(std::string_view name, T&& value) {
    Set(Attr(name, std::forward<T>(value)));
  }
  void Drop(std::string_view name);
  void SetInput(size_t index, Value* value);
  void SetInputs(ValueSpan values);
  void SetOutputCount(size_t count);  // New outputs get names that nothing uses.
  // Makes every user of the output read `value`. Not for an output of a graph.
  void Redirect(size_t output, Value* value);

  // Constants.
  Value* Const(Literal literal);
  Value* Int64s(absl::Span<const int64_t> values);
  Value* Int64(int64_t value);
  Value* Scalar(DataType type, double value);
  // A list of integers, which may stay a reference in a function that nothing calls.
  Value* IntListAsConstant(std::string_view name);

  // New nodes.
  Value* Op(std::string_view op, ValueSpan inputs, Attrs attributes = {}) {
    return OpAt(kDialect, op, inputs, attributes);
  }
  Value* OpAt(int opset, std::string_view op, ValueSpan inputs, Attrs attributes = {});
  // Never folds.
  Values Emit(std::string_view domain, int opset, std::string_view op, ValueSpan inputs, Attrs attributes,
              size_t outputs);
  // The node as it now stands, one step on, with other inputs: for rules that wrap it. Subgraphs move along.
  Values Again(ValueSpan inputs, size_t outputs, std::string_view op = "");
  Value* Again(ValueSpan inputs) { return Again(inputs, 1)[0]; }
  // A graph for an attribute of a new node. Inside `body`, new nodes go into it.
  ir::Graph* Subgraph(absl::Span<const Facts> inputs, absl::FunctionRef<Values(ValueSpan)> body);
  // Adds nodes from a message, in which `names` gives the values from outside and gains those defined.
  // With an opset they are analysed and folded; without, that is left to the caller.
  using Names = absl::flat_hash_map<std::string_view, Value*>;
  void Splice(onnx::GraphProto nodes, Names& names, std::optional<int> opset);

  // Removes the node. Its outputs, with their names and users, are now computed as `values` are; its name and
  // metadata go to the new node that stands for it. An unused output may be given null.
  absl::Status Replace(ValueSpan values);
  absl::Status Replace(Value* value) { return Replace(ValueSpan(&value, 1)); }
  // For a Constant node with a tensor, outside function bodies.
  absl::Status ReplaceWithInitializer();

  RewriteHost& host() const { return host_; }

  // For the driver. Finish takes the rule's result, and takes out the new nodes that it does not need.
  absl::Status Finish(absl::Status result);
  bool changed() const { return changed_; }
  const std::vector<NewNode>& new_nodes() const { return new_nodes_; }

 private:
  const onnx::AttributeProto* AttributeOrDefault(std::string_view name);
  ir::Attribute MakeAttribute(const Attr& attribute);
  ir::Node& NewNodeAt(std::string_view domain, int opset, std::string_view op, ValueSpan inputs, size_t outputs);
  Value* FoldLastNode();
  bool IsOwnOutput(const Value* value) const;
  void PassOnIdentity(const ir::Node* first_producer);
  void Touch();

  RewriteHost& host_;
  ir::Node& node_;
  const OperatorVersion* version_;
  const int next_opset_;
  ir::Graph* graph_;    // New nodes go into this graph,
  ir::Node* position_;  // before this node.
  std::string hint_;
  std::vector<NewNode> new_nodes_;
  absl::flat_hash_set<const Value*> new_values_;
  std::vector<std::unique_ptr<ir::Graph>> loose_graphs_;
  absl::Status status_;
  bool changed_ = false;
};

}  // namespace opshift
