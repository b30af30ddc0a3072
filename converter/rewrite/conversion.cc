#include "converter/rewrite/conversion.h"

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "converter/rewrite/legality.h"
#include "converter/rewrite/sweep.h"
#include "ir/serde.h"
#include "ir/visit.h"

namespace opshift {

Opsets OpsetsOf(const Imports& imports) {
  Opsets opsets;
  for (const onnx::OperatorSetIdProto& import : imports) {
    opsets[CanonicalDomain(import.domain())] = static_cast<int>(std::clamp<int64_t>(import.version(), 0, INT32_MAX));
  }
  return opsets;
}

Conversion::Conversion(ir::Model& model, const ir::TensorReader& reader, Opsets targets, const Options& options,
                       Report& report)
    : model_(model),
      targets_(std::move(targets)),
      options_(options),
      report_(report),
      analysis_(reader, static_cast<int>(model.header.ir_version())),
      stepper_(*this, schemas_),
      calls_(model),
      callees_(model.functions.size()),
      model_scope_{.names = ir::NameSource(model), .imports = *model.header.mutable_opset_import()} {}

absl::Status Conversion::Run() {
  absl::flat_hash_set<std::string_view> variables;
  for (const ir::TrainingInfo& training : model_.training) {
    for (const auto* bindings : {&training.header.initialization_binding(), &training.header.update_binding()}) {
      for (const onnx::StringStringEntryProto& binding : *bindings) variables.insert(binding.key());
    }
  }
  ir::ForEachGraph(model_, [&](ir::Graph& graph) {
    for (const onnx::TensorAnnotation& annotation : graph.header.quantization_annotation()) {
      annotated_.insert(annotation.tensor_name());
      for (const auto& entry : annotation.quant_parameter_tensor_names()) annotated_.insert(entry.value());
    }
    if (variables.empty()) return;
    for (const Value& value : graph.values()) {
      if (variables.contains(value.name())) analysis_.MarkVariable(&value);
    }
  });

  const Opsets source = model_scope_.opsets;
  source_ = &source;
  RetargetImports();
  places_ = {{absl::StrCat("graph '", model_.graph->name(), "'")}};
  ConvertGraph(*model_.graph);
  for (const ir::TrainingInfo& training : model_.training) {
    for (ir::Graph* graph : {training.initialization.get(), training.algorithm.get()}) {
      if (!graph) continue;
      places_ = {{absl::StrCat("training graph '", graph->name(), "'")}};
      ConvertGraph(*graph);
    }
  }
  places_.clear();
  if (shapes_change_) CorrectDeclaredShapes();
  FinishScope();
  DeclareUninferredTypes(*model_.graph);
  FinishFunctions();
  for (const auto& [op, count] : model_scope_.rewritten) report_.rewritten[op] += count;
  status_.Update(analysis_.status());
  return status_;
}

void Conversion::RetargetImports() {
  for (onnx::OperatorSetIdProto& import : scope_->imports) {
    const auto target = targets_.find(import.domain());
    if (target != targets_.end()) import.set_version(scope_->opsets[target->first] = target->second);
  }
}

int Conversion::TargetOf(std::string_view domain) {
  if (const auto found = scope_->opsets.find(domain); found != scope_->opsets.end()) return found->second;
  // A rewrite brings in a domain that this scope did not use.
  int opset = domain.empty() ? kDialect : 1;
  for (const Opsets* known : {static_cast<const Opsets*>(&model_scope_.opsets), &targets_}) {
    if (const auto found = known->find(domain); found != known->end()) opset = found->second;
  }
  onnx::OperatorSetIdProto& import = *scope_->imports.Add();
  import.set_domain(domain);
  import.set_version(scope_->opsets[domain] = opset);
  return opset;
}

void Conversion::ConvertGraph(ir::Graph& graph) {
  for (ir::Node* node = graph.first(); node && status_.ok();) ConvertNode(*std::exchange(node, node->next()));
}

void Conversion::ConvertNode(ir::Node& node) {
  if (++visited_ % 4096 == 0 && options_.cancelled && options_.cancelled())
    status_.Update(absl::CancelledError("cancelled"));
  const OperatorHistory& history = schemas_.Of(node.domain(), node.op_type());
  const auto imported = source_->find(node.domain());
  const int opset = imported == source_->end() ? 0 : imported->second;
  if (const int callee = calls_.Callee(node); callee >= 0 && !history.At(opset)) return ConvertCall(node, callee);
  if (opset == 0 && !history.versions.empty()) {
    return Fail(node, node.label(), Malformed(absl::StrCat("no opset of ", DomainName(node.domain()), " is imported")));
  }
  Infer(node, history, opset);
  if (rewrite_depth_ == 0) NoteFalseShapes(node);
  if (opset == 0 || (history.versions.empty() && !node.domain().empty()) || TargetOf(node.domain()) == opset) return;

  const Value* output = node.output(0);
  ++rewrite_depth_;
  const absl::StatusOr<bool> changed = stepper_.Convert(node, opset, history);
  --rewrite_depth_;
  if (!changed.ok()) return Fail(node, node.name().empty() && output ? output->name() : node.label(), changed.status());
  if (*changed && rewrite_depth_ == 0) ++scope_->rewritten[node.op_type()];
}

void Conversion::Infer(ir::Node& node, const OperatorHistory& history, int opset) {
  const OperatorVersion* version = history.At(opset);
  if (version && !CheckWellFormed(node, *version, analysis_).ok()) version = nullptr;
  // Runtimes have always pooled as opset 22 says, whatever the older inference gives.
  if (version && node.FindAttribute("ceil_mode")) version = &history.versions.back();
  analysis_.Infer(node, version, [&](const ir::Attribute& attribute, absl::Span<const Facts> inputs) {
    return ConvertSubgraph(node, *attribute.graph(), inputs);
  });
  for (ir::Graph* graph : node.subgraphs()) ConvertSubgraph(node, *graph, {});
}

// Strict inference ignores what a function declares.
void Conversion::NoteFalseShapes(const ir::Node& node) {
  if (scope_ != &model_scope_) return;
  for (const Value* output : node.outputs()) {
    if (output && output->declared_type()) false_shapes_.Note(*output, analysis_.Of(output));
  }
}

void Conversion::Analyse(ir::Node& node, int opset) {
  const OperatorHistory& history = schemas_.Of(node.domain(), node.op_type());
  if (node.subgraphs().empty()) return Infer(node, history, opset);
  Opsets opsets = *source_;
  opsets[node.domain()] = opset;
  const Opsets* outer = std::exchange(source_, &opsets);
  Infer(node, history, opset);
  source_ = outer;
}

std::vector<Facts> Conversion::ConvertSubgraph(const ir::Node& owner, ir::Graph& graph,
                                               absl::Span<const Facts> inputs) {
  if (scope_->converted.insert(&graph).second) {
    const Analysis::Context outer = analysis_.context;
    if (owner.op_type() != "If") analysis_.context.trust_declared_lengths = false;
    for (size_t i = 0; i < graph.inputs().size(); ++i) {
      if (!graph.inputs()[i]->initializer())
        analysis_.Define(graph.inputs()[i], i < inputs.size() ? inputs[i] : Facts());
    }
    places_.push_back({.node = &owner, .graph = &graph});
    ConvertGraph(graph);
    places_.pop_back();
    analysis_.context = outer;
  }
  std::vector<Facts> outputs;
  for (const Value* output : graph.outputs()) outputs.push_back(analysis_.Of(output));
  return outputs;
}

Value* Conversion::Constant(ir::Graph& graph, Literal literal) {
  onnx::TensorProto tensor = literal.ToProto();
  std::pair<const ir::Graph*, std::string> key(&graph, tensor.SerializeAsString());
  if (const auto found = scope_->constants.find(key); found != scope_->constants.end()) return found->second;

  // Inference cannot see an initializer from a subgraph, and a function has none. IR 3 makes them inputs.
  const int target = TargetOf("");
  const bool as_node = &graph != model_.graph.get() || (target < 9 && ir::IsFloating(literal.type));
  Value* value = graph.NewValue(FreshName(absl::StrCat("const_", ir::Info(literal.type).name)));
  scope_->constants.emplace(std::move(key), value);
  scope_->pooled.insert(value);
  RemoveIfUnused(value);
  const Facts facts = {.type = literal.type, .shape = Shape(literal.dims.begin(), literal.dims.end())};
  analysis_.Define(
      value, {.type = facts.type, .shape = facts.shape, .literal = std::make_shared<Literal>(std::move(literal))});
  if (!as_node) {
    graph.SetInitializer(value, ir::Tensor(std::move(tensor)));
    return value;
  }
  ir::Node& node = *graph.Insert(graph.first());
  node.header.set_op_type("Constant");
  node.SetOutput(0, value);
  onnx::AttributeProto attribute;
  attribute.set_name("value");
  attribute.set_type(onnx::AttributeProto::TENSOR);
  *attribute.mutable_t() = std::move(tensor);
  node.attributes.push_back(ir::FromProto(std::move(attribute)));
  if (target < 9) {
    const absl::StatusOr<bool> converted = stepper_.Convert(node, 9, schemas_.Of("", "Constant"));
    if (!converted.ok()) Fail(node, value->name(), converted.status());
  }
  return value;
}

void Conversion::FinishScope() {
  if (!status_.ok() || !blockers_.empty()) return;
  Sweep(std::move(scope_->orphans), [&](const Value* value) {
    return (value->initializer() && !analysis_.IsFixed(value)) || annotated_.contains(value->name());
  });
}

void Conversion::CorrectDeclaredShapes() {
  absl::flat_hash_map<ir::Graph*, absl::flat_hash_map<std::string_view, const Facts*>> stale;
  for (const Value* value : analysis_.contradicted()) stale[value->graph()][value->name()] = &analysis_.Of(value);
  for (const auto& [graph, facts] : stale) {
    for (auto* entries : {graph->header.mutable_output(), graph->header.mutable_value_info()}) {
      for (onnx::ValueInfoProto& entry : *entries) {
        const auto found = facts.find(entry.name());
        if (found == facts.end() || found->second->rank() != entry.type().tensor_type().shape().dim_size()) continue;
        int64_t axis = 0;
        for (auto& dim : *entry.mutable_type()->mutable_tensor_type()->mutable_shape()->mutable_dim()) {
          const std::optional<int64_t> length = found->second->length(axis++);
          if (length && dim.has_dim_value()) dim.set_dim_value(*length);
        }
      }
    }
  }
  if (!stale.empty())
    report_.notices.emplace_back("declared shapes that counted a pooling window in the padding were corrected");
}

// The oldest schemas infer nothing, and strict inference rejects a reader of a value without a type.
void Conversion::DeclareUninferredTypes(ir::Graph& root) {
  const auto target = targets_.find("");
  if (target == targets_.end() || !source_->contains("") || target->second >= std::min(source_->at(""), 9)) return;
  const bool in_function = scope_->function_body != nullptr;
  ir::ForEachNode(root, [&](ir::Node& node) {
    const OperatorVersion* version = schemas_.Of(node.domain(), node.op_type()).At(target->second);
    for (const Value* output : node.outputs()) {
      if (!version || version->infer || !output) continue;
      if (in_function && target->second < 6) {
        return Fail(node, node.label(),
                    Refuse("at this opset its type must be declared, which inference ignores in a function",
                           "use --inline-functions, or target opset 6 or later"));
      }
      if (in_function || output->declared_type() || output->uses().empty()) continue;
      const DataType type = analysis_.Of(output).type;
      if (type == ir::kUndefined) continue;
      onnx::ValueInfoProto& entry = *node.graph()->header.add_value_info();
      entry.set_name(output->name());
      FactsToType({.type = type}, *entry.mutable_type());
    }
  });
}

void Conversion::Warn(std::string message) {
  if (said_.insert(message).second) report_.warnings.push_back(std::move(message));
}

void Conversion::Fail(const ir::Node& node, const std::string& label, const absl::Status& status) {
  std::string place;
  for (const Place& step : places_) {
    if (!step.node) {
      place = step.root;
      continue;
    }
    const auto attribute = std::ranges::find(step.node->attributes, step.graph, &ir::Attribute::graph);
    absl::StrAppend(&place, " > ", step.node->op_type(), " '", step.node->label(), "' ",
                    attribute == step.node->attributes.end() ? step.graph->name() : attribute->name());
  }
  if (!absl::IsFailedPrecondition(status)) {
    status_.Update(absl::Status(
        status.code(), absl::StrCat(node.op_type(), " node '", label, "' in ", place, ": ", status.message())));
    return;
  }
  // A function that is converted for several calls has the same blockers each time.
  if (!said_.insert(absl::StrCat(label, "\n", place, "\n", status.message())).second) return;
  const std::pair<std::string, std::string> lines = absl::StrSplit(status.message(), absl::MaxSplits('\n', 1));
  blockers_.push_back({node.domain(),
                       {node.op_type(), label, place, lines.first,
                        lines.second.empty() ? "keep the model's own opset" : lines.second}});
}

}  // namespace opshift
