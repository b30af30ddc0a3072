// Local functions. A body is converted once for each distinct call, with what that call knows. Results that
// come out the same are one function again, so only a body that depends on its caller gets variants.
#include "absl/strings/str_cat.h"
#include "converter/rewrite/conversion.h"
#include "converter/rewrite/expansion.h"
#include "ir/serde.h"
#include "ir/visit.h"

namespace opshift {
namespace {

// Longer lists of floats are weights. No rule wants them, and each would make its call a distinct one.
constexpr int64_t kMaxFloatArguments = 16;

Facts FactsWithContents(Analysis& analysis, const Value* value) {
  if (!analysis.Present(value)) return {.omitted = true};
  const Facts& facts = analysis.Of(value);
  const int64_t limit = ir::IsFloating(facts.type) ? kMaxFloatArguments : Analysis::kFoldLimit;
  if (facts.element_count().value_or(INT64_MAX) > limit)
    return {.type = facts.type, .shape = facts.shape, .container = facts.container};
  analysis.Evaluate(value);
  return facts;
}

// Calls that differ only in the names of their symbols get one key.
std::string KeyOf(absl::Span<const Facts> arguments, const Binding& binding, std::vector<Dim>& symbols) {
  absl::flat_hash_map<Dim, Dim> numbers;
  const auto canonical = [&](Dim dim) {
    if (dim >= 0) return dim;
    const auto [entry, added] = numbers.try_emplace(dim, -1 - static_cast<Dim>(symbols.size()));
    if (added) symbols.push_back(dim);
    return entry->second;
  };
  std::string key;
  for (const Facts& facts : arguments) {
    absl::StrAppend(&key, "|", facts.omitted, facts.type, facts.shape ? "[" : "?");
    for (const Dim dim : facts.shape.value_or(Shape())) absl::StrAppend(&key, canonical(dim), ",");
    if (facts.container)
      absl::StrAppend(&key, facts.container->ByteSizeLong(), ":", facts.container->SerializeAsString());
    if (!facts.literal) continue;
    for (const Element& e : facts.literal->elements) {
      absl::StrAppend(&key, "=", e.i, ",", std::bit_cast<uint64_t>(e.f), ",", canonical(e.symbol));
    }
  }
  for (const auto& [name, attribute] : std::map(binding.begin(), binding.end())) {
    const std::string bytes = ir::ToProto(*attribute).SerializeAsString();
    absl::StrAppend(&key, "@", name, "=", bytes.size(), ":", bytes);
  }
  return key;
}

// What one call's outputs say about another's: its symbols for those of the arguments, new ones for the rest.
Facts Translate(Facts facts, absl::flat_hash_map<Dim, Dim>& symbols, Analysis& analysis) {
  const auto translate = [&](Dim& dim) {
    if (dim >= 0) return;
    const auto [entry, added] = symbols.try_emplace(dim);
    dim = added ? entry->second = analysis.NewSymbol() : entry->second;
  };
  if (facts.shape) std::ranges::for_each(*facts.shape, translate);
  if (facts.container) facts.container = std::make_shared<onnx::TypeProto>(WithoutShape(*facts.container));
  if (facts.literal && !facts.literal->complete()) {
    auto literal = std::make_shared<Literal>(*facts.literal);
    for (Element& element : literal->elements) translate(element.symbol);
    facts.literal = std::move(literal);
  }
  return facts;
}

}  // namespace

void Conversion::ConvertCall(ir::Node& node, int index) {
  for (ir::Graph* graph : node.subgraphs()) ConvertSubgraph(node, *graph, {});
  const ir::Function& function = *model_.functions[index];
  Callee& callee = callees_[index];
  if (!callee.source.has_name()) callee.source = ir::ToProto(function);
  Binding binding;
  for (const ir::Attribute& attribute : function.defaults) binding[attribute.name()] = &attribute;
  for (const ir::Attribute& given : node.attributes) {
    if (const ir::Attribute* attribute = analysis_.Resolve(&given)) binding[given.name()] = attribute;
  }
  if (options_.inline_functions) {
    const std::string label = node.label();
    if (const absl::Status status = InlineCall(node, callee.source, binding); !status.ok()) Fail(node, label, status);
    return;
  }

  std::vector<Facts> arguments;
  for (size_t i = 0; i < function.body.inputs().size(); ++i)
    arguments.push_back(FactsWithContents(analysis_, node.input(i)));
  std::vector<Dim> symbols;
  const bool bound = !analysis_.HasUnboundAttribute(node);
  std::string key = absl::StrCat(bound, KeyOf(arguments, binding, symbols));
  auto found = callee.instances.find(key);
  if (found == callee.instances.end()) {
    Instance instance = Instantiate(index, bound ? &binding : nullptr, arguments);
    instance.symbols = symbols;
    found = callee.instances.emplace(std::move(key), std::move(instance)).first;
  }
  const Instance& instance = found->second;
  node.header.set_op_type(instance.name);
  absl::flat_hash_map<Dim, Dim> translation;
  for (size_t i = 0; i < symbols.size(); ++i) translation[instance.symbols[i]] = symbols[i];
  for (size_t i = 0; i < instance.outputs.size(); ++i) {
    if (node.output(i)) analysis_.Define(node.output(i), Translate(instance.outputs[i], translation, analysis_));
  }
  if (rewrite_depth_ == 0) NoteFalseShapes(node);
}

Conversion::Instance Conversion::Instantiate(int index, const Binding* binding, absl::Span<const Facts> arguments) {
  Callee& callee = callees_[index];
  std::unique_ptr<ir::Function> function = ir::FromProto(callee.source);
  ir::Graph& body = function->body;
  Scope scope = {
      .names = ir::NameSource(body), .imports = *function->header.mutable_opset_import(), .function_body = &body};
  const Opsets source = scope.opsets;
  Scope* const outer_scope = std::exchange(scope_, &scope);
  const Opsets* const outer_source = std::exchange(source_, &source);
  const Analysis::Context outer_context = std::exchange(analysis_.context, {binding, false});
  places_.push_back({absl::StrCat("function '", callee.source.domain(), ".", callee.source.name(), "'")});

  RetargetImports();
  for (size_t i = 0; i < body.inputs().size(); ++i)
    analysis_.Define(body.inputs()[i], i < arguments.size() ? arguments[i] : Facts());
  ConvertGraph(body);
  for (const ir::Attribute& attribute : function->defaults) {
    if (attribute.graph()) ConvertGraph(*attribute.graph());
  }
  Instance instance;
  for (const Value* output : body.outputs()) instance.outputs.push_back(FactsWithContents(analysis_, output));
  FinishScope();
  if (blockers_.empty()) DeclareUninferredTypes(body);

  places_.pop_back();
  analysis_.context = outer_context;
  source_ = outer_source;
  scope_ = outer_scope;

  const auto [entry, added] = callee.names.try_emplace(ir::ToProto(*function).SerializeAsString());
  if (added) {
    entry->second = callee.variants.empty() ? callee.source.name() : model_scope_.names.Fresh(callee.source.name());
    function->header.set_name(entry->second);
    callee.variants.push_back(std::move(function));
    for (const auto& [op, count] : scope.rewritten) model_scope_.rewritten[op] += count;
  }
  instance.name = entry->second;
  return instance;
}

absl::Status Conversion::InlineCall(ir::Node& node, const onnx::FunctionProto& function, const Binding& binding) {
  for (const auto& [name, attribute] : binding) {
    if (attribute->graph())
      return Refuse("a call that passes a graph cannot be inlined", "leave out --inline-functions");
  }
  const Opsets source = OpsetsOf(function.opset_import());
  for (const onnx::OperatorSetIdProto& import : function.opset_import()) {
    const auto moving = targets_.find(import.domain());
    if (scope_->opsets
            .try_emplace(import.domain(), moving == targets_.end() ? source.at(import.domain()) : moving->second)
            .second) {
      (*scope_->imports.Add() = import).set_version(scope_->opsets[import.domain()]);
    } else if (!LatestOpset(import.domain()) && scope_->opsets[import.domain()] != import.version()) {
      return Refuse(absl::StrCat("the function imports another version of '", import.domain(), "' than the model does"),
                    "leave out --inline-functions");
    }
  }
  Builder b(*this, node, nullptr, 0);
  RETURN_IF_ERROR(ExpandCall(b, function, binding, std::nullopt));
  Opsets opsets = source;
  opsets.try_emplace("", TargetOf(""));
  const Opsets* const outer = std::exchange(source_, &opsets);
  for (const Builder::NewNode& made : b.new_nodes()) {
    if (status_.ok()) ConvertNode(*made.node);
  }
  source_ = outer;
  return absl::OkStatus();
}

void Conversion::FinishFunctions() {
  if (options_.inline_functions) {
    if (!callees_.empty()) report_.notices.push_back(absl::StrCat("inlined ", callees_.size(), " local function(s)"));
    model_.functions.clear();
    return;
  }
  // Callers first, so that a function whose only callers are unused still learns from them.
  std::vector<bool> called(callees_.size());
  for (const auto& function : model_.functions) {
    ir::ForEachNode(function->body, [&](const ir::Node& node) {
      if (const int callee = calls_.Callee(node); callee >= 0) called[callee] = true;
    });
  }
  for (const bool second_round : {false, true}) {
    for (size_t i = 0; i < callees_.size(); ++i) {
      if (!callees_[i].variants.empty() || called[i] != second_round) continue;
      callees_[i].source = ir::ToProto(*model_.functions[i]);
      Instantiate(static_cast<int>(i), nullptr, {});
    }
  }
  std::vector<std::unique_ptr<ir::Function>> functions;
  for (Callee& callee : callees_) {
    if (callee.variants.size() > 1) {
      report_.notices.push_back(absl::StrCat("function '", callee.source.name(),
                                             "' depends on its caller, and now has ", callee.variants.size(),
                                             " variants"));
    }
    std::ranges::move(callee.variants, std::back_inserter(functions));
  }
  model_.functions = std::move(functions);
}

}  // namespace opshift
