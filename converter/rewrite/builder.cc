// The builder's edits.
#include "converter/rewrite/builder.h"

#include <algorithm>

#include "absl/functional/overload.h"
#include "absl/strings/str_cat.h"
#include "ir/names.h"
#include "ir/serde.h"

namespace opshift {
namespace {

// Beyond these sizes a constant of the source is a weight, and stays where it is.
constexpr int64_t kFoldedIntegers = 64, kFoldedFloats = 8;

// The type and the rank, without which onnxruntime runs no Loop or Scan.
onnx::TypeProto DeclarationOf(const Facts& facts) {
  onnx::TypeProto type;
  if (facts.container || facts.type != ir::kUndefined) FactsToType(facts, type);
  if (!type.has_tensor_type()) return WithoutShape(std::move(type));
  for (int axis = 0; axis < facts.rank().value_or(0); ++axis)
    type.mutable_tensor_type()->mutable_shape()->mutable_dim(axis)->Clear();
  return type;
}

void RedirectUses(Value* from, Value* to) {
  while (!from->uses().empty()) from->uses().back().node->SetInput(from->uses().back().input, to);
}

}  // namespace

Builder::Builder(RewriteHost& host, ir::Node& node, const OperatorVersion* version, int next_opset)
    : host_(host), node_(node), version_(version), next_opset_(next_opset), graph_(node.graph()), position_(&node) {}

Builder::~Builder() = default;

void Builder::Touch() {
  if (std::exchange(changed_, true)) return;
  for (Value* input : node_.inputs()) {
    if (input) host_.RemoveIfUnused(input);
  }
}

ir::Attribute Builder::MakeAttribute(const Attr& attribute) {
  using Proto = onnx::AttributeProto;
  Proto proto;
  proto.set_name(attribute.name);
  proto.set_type(std::visit(
      absl::Overload{
          [&](int64_t value) { return proto.set_i(value), Proto::INT; },
          [&](double value) { return proto.set_f(static_cast<float>(value)), Proto::FLOAT; },
          [&](const std::string& value) { return proto.set_s(value), Proto::STRING; },
          [&](const Ints& list) { return proto.mutable_ints()->Assign(list.begin(), list.end()), Proto::INTS; },
          [&](const Attr::Floats& list) {
            return proto.mutable_floats()->Assign(list.begin(), list.end()), Proto::FLOATS;
          },
          [&](const Attr::Strings& list) {
            return proto.mutable_strings()->Assign(list.begin(), list.end()), Proto::STRINGS;
          },
          [&](const onnx::TensorProto& tensor) { return *proto.mutable_t() = tensor, Proto::TENSOR; },
          [&](ir::Graph*) { return Proto::GRAPH; }},
      attribute.data));
  ir::Attribute result = ir::FromProto(std::move(proto));
  if (ir::Graph* const* graph = std::get_if<ir::Graph*>(&attribute.data)) {
    result.contents = std::make_unique<ir::AttributeContents>();
    result.contents->graph = std::move(*std::ranges::find(loose_graphs_, *graph, &std::unique_ptr<ir::Graph>::get));
  }
  return result;
}

void Builder::Set(const Attr& attribute) {
  ir::Attribute made = MakeAttribute(attribute);
  const ir::Attribute* old = node_.FindAttribute(attribute.name);
  if (old && !made.contents && old->proto.SerializeAsString() == made.proto.SerializeAsString()) return;
  Touch();
  node_.SetAttribute(std::move(made));
}

void Builder::Drop(std::string_view name) {
  if (node_.RemoveAttribute(name)) Touch();
}

void Builder::SetInput(size_t index, Value* value) {
  if (node_.input(index) == value) return;
  Touch();
  node_.SetInput(index, value);
}

void Builder::SetInputs(ValueSpan values) {
  while (!values.empty() && !values.back()) values.remove_suffix(1);
  if (values == node_.inputs()) return;
  Touch();
  const Values kept(values.begin(), values.end());
  node_.TruncateInputs(0);
  for (size_t i = 0; i < kept.size(); ++i) node_.SetInput(i, kept[i]);
}

void Builder::SetOutputCount(size_t count) {
  Touch();
  for (size_t i = count; i < output_count(); ++i) {
    if (out(i)) host_.RemoveIfUnused(out(i));
  }
  node_.TruncateOutputs(count);
  for (size_t i = 0; i < count; ++i) {
    if (!out(i)) node_.SetOutput(i, node_.graph()->NewValue(host_.FreshName("unused")));
  }
}

void Builder::Redirect(size_t output, Value* value) {
  Touch();
  RedirectUses(out(output), value);
}

Value* Builder::Const(Literal literal) { return host_.Constant(*graph_, std::move(literal)); }

Value* Builder::Int64s(absl::Span<const int64_t> values) {
  return Const(Literal::OfInts(ir::kInt64, {static_cast<int64_t>(values.size())}, values));
}

Value* Builder::Int64(int64_t value) { return Const(Literal::OfInts(ir::kInt64, {}, {value})); }

Value* Builder::Scalar(DataType type, double value) { return Const(Literal::OfNumbers(type, {}, {value})); }

Value* Builder::IntListAsConstant(std::string_view name) {
  const ir::Attribute* given = node_.FindAttribute(name);
  if (!given || !given->is_reference() || analysis().context.binding)
    return Has(name) ? Int64s(IntList(name)) : nullptr;
  ir::Node& constant = NewNodeAt("", kDialect, "Constant", {}, 1);
  constant.attributes.push_back(ir::FromProto(given->proto));
  constant.attributes[0].proto.set_name("value_ints");
  host_.Analyse(constant, kDialect);
  return constant.output(0);
}

ir::Node& Builder::NewNodeAt(std::string_view domain, int opset, std::string_view op, ValueSpan inputs,
                             size_t outputs) {
  if (hint_.empty()) hint_ = absl::StrCat(out(0) ? ir::NameSource::Stem(out(0)->name()) : node_.op_type(), "_");
  ir::Node& node = *graph_->Insert(position_);
  new_nodes_.push_back({&node, opset});
  node.header.set_op_type(op);
  if (!domain.empty()) node.header.set_domain(domain);
  while (!inputs.empty() && !inputs.back()) inputs.remove_suffix(1);
  for (size_t i = 0; i < inputs.size(); ++i) node.SetInput(i, inputs[i]);
  for (size_t i = 0; i < outputs; ++i) {
    node.SetOutput(i, graph_->NewValue(host_.FreshName(absl::StrCat(hint_, op))));
    new_values_.insert(node.output(i));
    host_.RemoveIfUnused(node.output(i));
  }
  if (!node_.name().empty()) node.header.set_name(node.output(0)->name());
  return node;
}

Values Builder::Emit(std::string_view domain, int opset, std::string_view op, ValueSpan inputs, Attrs attributes,
                     size_t outputs) {
  ir::Node& node = NewNodeAt(domain, opset, op, inputs, outputs);
  for (const Attr& attribute : attributes) node.attributes.push_back(MakeAttribute(attribute));
  host_.Analyse(node, opset);
  return {node.outputs().begin(), node.outputs().end()};
}

Value* Builder::FoldLastNode() {
  ir::Node& node = *new_nodes_.back().node;
  Value* output = node.output(0);
  const Facts& facts = FactsOf(output);
  const int64_t limit = ir::IsFloating(facts.type) ? kFoldedFloats : kFoldedIntegers;
  const auto ours = [&](const Value* input) { return !input || host_.IsPooledConstant(input); };
  if (node.outputs().size() != 1) return output;
  if (facts.element_count().value_or(INT64_MAX) > limit && !std::ranges::all_of(node.inputs(), ours)) return output;
  const Literal* literal = ConstantOf(output);
  if (!literal) return output;
  graph_->Remove(&node);
  new_nodes_.pop_back();
  return Const(*literal);
}

Value* Builder::OpAt(int opset, std::string_view op, ValueSpan inputs, Attrs attributes) {
  Emit("", opset, op, inputs, attributes, 1);
  return FoldLastNode();
}

Values Builder::Again(ValueSpan inputs, size_t outputs, std::string_view op) {
  ir::Node& node = NewNodeAt(node_.domain(), next_opset_, op.empty() ? node_.op_type() : op, inputs, outputs);
  for (ir::Attribute& attribute : node_.attributes) {
    node.attributes.push_back(ir::FromProto(attribute.graph() ? attribute.proto : ir::ToProto(attribute)));
    if (attribute.graph()) node.attributes.back().contents = std::move(attribute.contents);
  }
  host_.Analyse(node, next_opset_);
  return {node.outputs().begin(), node.outputs().end()};
}

ir::Graph* Builder::Subgraph(absl::Span<const Facts> inputs, absl::FunctionRef<Values(ValueSpan)> body) {
  ir::Graph* graph = loose_graphs_.emplace_back(std::make_unique<ir::Graph>()).get();
  graph->header.set_name(host_.FreshName("body"));
  host_.AdoptGraph(*graph);
  for (const Facts& facts : inputs) {
    Value* input = graph->NewValue(host_.FreshName("input"));
    graph->AddInput(input, DeclarationOf(facts));
    analysis().Define(input, {.type = facts.type, .shape = facts.shape, .container = facts.container});
  }
  ir::Graph* outer = std::exchange(graph_, graph);
  ir::Node* position = std::exchange(position_, nullptr);
  for (Value* output : body(graph->inputs())) {
    if (!IsOwnOutput(output) || output->is_output()) output = Emit("", kDialect, "Identity", {output}, {}, 1)[0];
    graph->AddOutput(output, DeclarationOf(FactsOf(output)));
  }
  graph_ = outer;
  position_ = position;
  return graph;
}

void Builder::Splice(onnx::GraphProto nodes, Names& names, std::optional<int> opset) {
  for (ir::Node* node : ir::InsertFragment(std::move(nodes), *graph_, position_, names)) {
    new_nodes_.push_back({node, opset.value_or(0)});
    for (Value* output : node->outputs()) {
      if (output) new_values_.insert(output);
    }
    if (!opset) continue;
    host_.Analyse(*node, *opset);
    for (Value* output : node->outputs()) {
      if (output) host_.RemoveIfUnused(output);
    }
    Value* output = node->output(0);
    if (!output) continue;
    Value* result = node->op_type() == "Identity" ? node->input(0) : FoldLastNode();
    if (result == output) continue;
    RedirectUses(output, result);
    names[output->name()] = result;
  }
}

bool Builder::IsOwnOutput(const Value* value) const { return value->graph() == graph_ && new_values_.contains(value); }

absl::Status Builder::Replace(ValueSpan values) {
  RETURN_IF_ERROR(status_);
  Touch();
  Values results(values.begin(), values.end());
  results.resize(std::max(results.size(), output_count()));
  const ir::Node* first_producer = nullptr;
  // A node that was dead in the source stays; the spare outputs of a live one must not keep new nodes alive.
  const bool live =
      std::ranges::any_of(node_.outputs(), [](const Value* output) { return output && output->is_used(); });
  for (size_t i = 0; i < output_count(); ++i) {
    Value *original = out(i), *value = results[i];
    if (!original) continue;
    if (live && !original->is_used()) {
      host_.RemoveIfUnused(original);
      if (!value || !IsOwnOutput(value) || value->producer()->outputs().size() == 1) continue;
    }
    if (!value) {
      if (original->is_used()) return absl::InternalError("a rewrite left an output undefined");
      host_.RemoveIfUnused(original);
      continue;
    }
    if (host_.IsPooledConstant(value)) {
      value = Emit("", kDialect, "Constant", {}, {{"value", FactsOf(value).literal->ToProto()}}, 1)[0];
    } else if (!IsOwnOutput(value)) {
      value = Emit("", FactsOf(value).container ? 16 : kDialect, "Identity", {value}, {}, 1)[0];
    }
    ir::Node* producer = value->producer();
    if (!first_producer) first_producer = producer;
    producer->SetOutput(std::ranges::find(producer->outputs(), value) - producer->outputs().begin(), original);
    RedirectUses(value, original);
    std::ranges::replace(results, value, original);
    if (!FactsOf(original).shape && FactsOf(value).shape) analysis().Define(original, FactsOf(value));
    host_.RemoveIfUnused(value);
  }
  if (version_) PassOnIdentity(first_producer);
  graph_->Remove(&node_);
  return absl::OkStatus();
}

void Builder::PassOnIdentity(const ir::Node* first_producer) {
  ir::Node* heir = nullptr;
  for (const NewNode& made : new_nodes_) {
    const bool same =
        made.node->op_type() == op() &&
        std::ranges::any_of(made.node->outputs(), [](const Value* output) { return output && output->is_used(); });
    if (same || (made.node == first_producer && !heir)) heir = made.node;
  }
  if (!heir) return;
  onnx::NodeProto header = node_.header;
  header.set_op_type(heir->op_type());
  if (header.domain() != heir->domain()) header.set_domain(heir->domain());
  heir->header = std::move(header);
}

absl::Status Builder::ReplaceWithInitializer() {
  ir::Tensor tensor = *Attribute("value")->tensor();
  Value* output = out(0);
  if (output->is_output()) {
    tensor.mutable_proto().set_name(host_.FreshName(output->name()));
    return Replace(Emit("", kDialect, "Identity", {graph_->AddInitializer(std::move(tensor))}, {}, 1));
  }
  Touch();
  graph_->Remove(&node_);
  graph_->SetInitializer(output, std::move(tensor));
  return absl::OkStatus();
}

absl::Status Builder::Finish(absl::Status result) {
  // A rule that read an unknown attribute decided on a guess, so that reason comes first.
  if (!status_.ok()) result = status_;
  // Nodes that the rule turned out not to need go at once, so that they cannot block the conversion.
  const auto needed = [&](const Value* output) {
    return output && (output->is_used() || !new_values_.contains(output));
  };
  for (auto made = new_nodes_.rbegin(); made != new_nodes_.rend(); ++made) {
    if (!result.ok() || std::ranges::none_of(made->node->outputs(), needed)) made->node->graph()->Remove(made->node);
  }
  std::erase_if(new_nodes_, [](const NewNode& made) { return made.node->is_removed(); });
  return result;
}

}  // namespace opshift
