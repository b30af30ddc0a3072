#include "converter/check/inference.h"

#include <algorithm>
#include <memory>
#include <tuple>

#include "absl/cleanup/cleanup.h"
#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "converter/analysis/inference_guards.h"
#include "converter/check/view.h"
#include "onnx/shape_inference/implementation.h"

namespace opshift::check {
namespace {

using onnx::shape_inference::InferenceContextImpl;
using Types = std::unordered_map<std::string, onnx::TypeProto*>;

void AddFault(Findings& findings, std::string_view op_type, std::string_view node, std::string_view cause) {
  for (const std::string_view tag : {"[ShapeInferenceError] ", "[TypeInferenceError] "})
    absl::ConsumePrefix(&cause, tag);
  findings.faults.push_back(
      {Fault::kInference, std::string(node), std::string(cause),
       op_type.empty() ? std::string(cause) : absl::StrCat(op_type, " node '", node, "': ", cause)});
}

// libonnx joins its errors as lines of "(op_type:OP, node name: NAME): CAUSE", behind those of enclosing nodes.
void AddFaults(Findings& findings, std::string_view errors) {
  constexpr std::string_view kStart = "(op_type:";
  const size_t before = findings.faults.size();
  for (const std::string_view line : absl::StrSplit(errors, '\n')) {
    const size_t start = line.rfind(kStart);
    if (start == std::string_view::npos) continue;
    const std::pair<std::string_view, std::string_view> parts =
        absl::StrSplit(line.substr(start + kStart.size()), absl::MaxSplits("): ", 1));
    const std::pair<std::string_view, std::string_view> node =
        absl::StrSplit(parts.first, absl::MaxSplits(", node name: ", 1));
    AddFault(findings, node.first, node.second, parts.second);
  }
  if (findings.faults.size() == before) AddFault(findings, "", "", errors);
}

// The part of `outer` that the graph mentions.
void Capture(const onnx::GraphProto& graph, const Types& outer, Types& captured) {
  const auto capture = [&](const std::string& name) {
    if (const auto found = outer.find(name); found != outer.end()) captured.insert(*found);
  };
  for (const onnx::ValueInfoProto& output : graph.output()) capture(output.name());
  for (const onnx::NodeProto& node : graph.node()) {
    for (const std::string& input : node.input()) capture(input);
    for (const onnx::AttributeProto& attribute : node.attribute()) {
      if (attribute.has_g()) Capture(attribute.g(), outer, captured);
    }
  }
}

bool HasUntypedInput(const InferenceContextImpl& context) {
  for (int i = 0; i < context.node_->input_size(); ++i) {
    const onnx::TypeProto* type = context.allInputTypes_[i];
    if (!context.node_->input(i).empty() && (!type || type->value_case() == onnx::TypeProto::VALUE_NOT_SET))
      return true;
  }
  return false;
}

// libonnx follows a null pointer when a function returns an argument whose type it does not know.
void SeparateOutputsFromInputs(onnx::FunctionProto& function) {
  const absl::flat_hash_set<std::string_view> inputs(function.input().begin(), function.input().end());
  for (std::string& output : *function.mutable_output()) {
    if (inputs.contains(output)) output += " (returned)";
  }
}

}  // namespace

// Hands libonnx schemas whose inference runs the real one under our supervision.
class SupervisingRegistry : public onnx::ISchemaRegistry {
 public:
  SupervisingRegistry(const onnx::ModelProto& view, Findings& findings)
      : findings_(findings), types_missing_(!findings.faults.empty()) {
    for (const onnx::FunctionProto& function : view.functions()) {
      functions_[{function.domain(), function.name()}].insert(function.overload());
    }
    for (const onnx::OperatorSetIdProto& import : view.opset_import())
      imports_[import.domain()] = static_cast<int>(import.version());
    unchecked_.TypeAndShapeInferenceFunction([this](onnx::InferenceContext& context) {
      types_missing_ = true;
      findings_.unjudged.insert(static_cast<InferenceContextImpl&>(context).node_->name());
    });
  }

  // For a node of the main graph. The view has moved the unknown operators of the default domain out of it.
  bool Knows(const onnx::NodeProto& node) const {
    if (node.domain().empty() || node.domain() == kUncheckedDomain) return true;
    const auto function = functions_.find(Name(node.domain(), node.op_type()));
    if (function != functions_.end() && function->second.contains(node.overload())) return true;
    return onnx::OpSchemaRegistry::Schema(node.op_type(), imports_.at(node.domain()), node.domain());
  }

  const onnx::OpSchema* GetSchema(const std::string& op_type, int version, const std::string& domain) const override {
    if (domain == kUncheckedDomain) return &unchecked_;
    const auto known = schemas_.find(Key(domain, op_type, version));
    if (known != schemas_.end()) return known->second.get();
    const onnx::OpSchema* real = onnx::OpSchemaRegistry::Schema(op_type, version, domain);
    if (!real) {
      types_missing_ |= !functions_.contains(Name(domain, op_type));
      return nullptr;
    }
    if (!real->has_type_and_shape_inference_function() && real->HasFunction()) return real;
    auto schema = std::make_unique<onnx::OpSchema>();
    schema->TypeAndShapeInferenceFunction(
        [this, real, infer = GuardedInference(*real)](onnx::InferenceContext& context) {
          Infer(*real, infer, static_cast<InferenceContextImpl&>(context));
        });
    return schemas_.emplace(Key(real->domain(), real->Name(), version), std::move(schema)).first->second.get();
  }

 private:
  using Name = std::pair<std::string_view, std::string_view>;
  using Key = std::tuple<std::string_view, std::string_view, int>;

  void Infer(const onnx::OpSchema& schema, const onnx::InferenceFunction& infer, InferenceContextImpl& context) const {
    const onnx::NodeProto& node = *context.node_;
    // The value of a weight is unknown, not wrong.
    for (const onnx::TensorProto*& data : context.allInputData_) {
      if (data && data->data_location() == onnx::TensorProto::EXTERNAL) data = nullptr;
    }
    // libonnx copies the enclosing scope for each subgraph, so show it only what the subgraphs use.
    const Types*& scope = context.graphInferenceContext_->outer_scope_value_types_by_name;
    const absl::Cleanup restore = [&scope, whole = scope] { scope = whole; };
    Types captured;
    for (const auto& [name, graph] : context.graphProtoAttributesByName_) Capture(*graph, *scope, captured);
    scope = &captured;

    if (types_missing_ && HasUntypedInput(context)) {
      findings_.unjudged.insert(node.name());
      return;
    }
    try {
      infer(context);
      schema.CheckInputOutputType(context);
    } catch (const onnx::InferenceError&) {
      types_missing_ = true;
      throw;
    } catch (const std::bad_alloc&) {
      throw;
    } catch (const std::exception& error) {
      // Any other exception would end the whole inference, and hide the faults after this one.
      types_missing_ = true;
      AddFault(findings_, node.op_type(), node.name(), error.what());
    }
  }

  Findings& findings_;
  absl::flat_hash_map<Name, absl::flat_hash_set<std::string_view>> functions_;  // With their overloads.
  absl::flat_hash_map<std::string_view, int> imports_;
  onnx::OpSchema unchecked_;
  mutable absl::flat_hash_map<Key, std::unique_ptr<onnx::OpSchema>> schemas_;
  // An input without a type is then the echo of something earlier, and no fault of its own.
  mutable bool types_missing_;
};

Inference::Inference(onnx::ModelProto& view, Findings& findings)
    : view_(view), findings_(findings), registry_(std::make_unique<SupervisingRegistry>(view, findings)) {
  for (onnx::FunctionProto& function : *view.mutable_functions()) SeparateOutputsFromInputs(function);
  if (view.ir_version() < 3) view.add_opset_import()->set_version(1);
}

Inference::~Inference() = default;

bool Inference::Run() {
  // libonnx reports no inference errors past an operator that it does not know. That must hold across batches.
  auto& nodes = *view_.mutable_graph()->mutable_node();
  if (unknown_operator_) {
    *nodes.Add() = *unknown_operator_;
    std::rotate(nodes.pointer_begin(), nodes.pointer_end() - 1, nodes.pointer_end());
  }
  for (auto node = nodes.begin(); !unknown_operator_ && node != nodes.end(); ++node) {
    if (registry_->Knows(*node)) continue;
    unknown_operator_.emplace().set_domain(node->domain());
    unknown_operator_->set_op_type(node->op_type());
    unknown_operator_->set_overload(node->overload());
  }
  try {
    // The registry checks types itself.
    onnx::shape_inference::InferShapes(view_, registry_.get(),
                                       onnx::ShapeInferenceOptions(/*check_type_val=*/false, /*strict_mode_val=*/1));
    return true;
  } catch (const std::runtime_error& error) {
    AddFaults(findings_, error.what());
    return false;
  }
}

}  // namespace opshift::check
