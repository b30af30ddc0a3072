#include "converter/rewrite/expansion.h"

#include <deque>

#include "absl/container/node_hash_map.h"
#include "absl/strings/str_cat.h"
#include "ir/serde.h"
#include "onnx/defs/schema.h"

namespace opshift {
namespace {

using google::protobuf::RepeatedPtrField;

// Gives every value of a body a fresh name, and puts the caller's attributes in place of references.
class Instantiation {
 public:
  Instantiation(Builder& b, const Binding& binding) : b_(b), binding_(binding) {}

  void Rename(std::string& name) {
    if (name.empty()) return;
    const auto [entry, added] = renamed.try_emplace(name);
    if (added) entry->second = b_.host().FreshName(absl::StrCat(prefix_, name));
    name = entry->second;
  }

  void Visit(RepeatedPtrField<onnx::NodeProto>& nodes) {
    for (onnx::NodeProto& node : nodes) {
      for (std::string& name : *node.mutable_input()) Rename(name);
      for (std::string& name : *node.mutable_output()) Rename(name);
      if (!node.name().empty() || !b_.node().name().empty()) {
        node.set_name(b_.host().FreshName(absl::StrCat(prefix_, node.name().empty() ? node.op_type() : node.name())));
      }
      RepeatedPtrField<onnx::AttributeProto> attributes;
      attributes.Swap(node.mutable_attribute());
      for (onnx::AttributeProto& attribute : attributes) {
        if (Bind(attribute)) *node.add_attribute() = std::move(attribute);
      }
    }
  }

  absl::node_hash_map<std::string, std::string> renamed;

 private:
  // False if the caller leaves the attribute out.
  bool Bind(onnx::AttributeProto& attribute) {
    if (attribute.ref_attr_name().empty()) {
      if (attribute.has_g()) Visit(*attribute.mutable_g());
      for (onnx::GraphProto& graph : *attribute.mutable_graphs()) Visit(graph);
      return true;
    }
    const auto found = binding_.find(attribute.ref_attr_name());
    if (found == binding_.end()) return false;
    const std::string name = attribute.name();
    attribute = ir::ToProto(*found->second);
    attribute.set_name(name);
    return true;
  }

  void Visit(onnx::GraphProto& graph) {
    for (auto* entries : {graph.mutable_input(), graph.mutable_output(), graph.mutable_value_info()}) {
      for (onnx::ValueInfoProto& entry : *entries) Rename(*entry.mutable_name());
    }
    for (onnx::TensorProto& tensor : *graph.mutable_initializer()) Rename(*tensor.mutable_name());
    for (auto& sparse : *graph.mutable_sparse_initializer()) Rename(*sparse.mutable_values()->mutable_name());
    for (onnx::TensorAnnotation& annotation : *graph.mutable_quantization_annotation()) {
      Rename(*annotation.mutable_tensor_name());
      for (auto& entry : *annotation.mutable_quant_parameter_tensor_names()) Rename(*entry.mutable_value());
    }
    Visit(*graph.mutable_node());
  }

  Builder& b_;
  const Binding& binding_;
  // The end of the name only, or nested calls would make names grow with their depth.
  const std::string prefix_ = [&] {
    const std::string& name = !b_.node().name().empty() ? b_.node().name() : b_.out(0) ? b_.out(0)->name() : b_.op();
    return absl::StrCat(name.size() > 200 ? b_.op() : name, "/");
  }();
};

void SpliceFolding(Builder& b, RepeatedPtrField<onnx::NodeProto>& nodes, Builder::Names& names, int opset) {
  for (onnx::NodeProto& node : nodes) {
    const std::optional<Ints> condition = node.op_type() == "If" ? b.IntsOf(names.at(node.input(0))) : std::nullopt;
    if (!condition) {
      onnx::GraphProto one;
      *one.add_node() = std::move(node);
      b.Splice(std::move(one), names, opset);
      continue;
    }
    for (onnx::AttributeProto& branch : *node.mutable_attribute()) {
      if (branch.name() != (condition->at(0) ? "then_branch" : "else_branch")) continue;
      SpliceFolding(b, *branch.mutable_g()->mutable_node(), names, opset);
      for (int i = 0; i < node.output_size(); ++i) {
        Value* result = names.at(branch.g().output(i).name());
        names[node.output(i)] = result;
      }
    }
  }
}

}  // namespace

absl::Status ExpandCall(Builder& b, const onnx::FunctionProto& function, const Binding& binding,
                        std::optional<int> opset) {
  Instantiation instance(b, binding);
  Builder::Names names;
  for (int i = 0; i < function.input_size(); ++i) {
    instance.renamed[function.input(i)] = b.in(i) ? b.in(i)->name() : "";
    if (b.in(i)) names[b.in(i)->name()] = b.in(i);
  }
  onnx::GraphProto body;
  *body.mutable_node() = function.node();
  instance.Visit(*body.mutable_node());
  if (opset) {
    SpliceFolding(b, *body.mutable_node(), names, *opset);
  } else {
    const absl::flat_hash_set<std::string_view> outputs(function.output().begin(), function.output().end());
    for (onnx::ValueInfoProto info : function.value_info()) {
      const auto name = instance.renamed.find(info.name());
      if (name == instance.renamed.end() || name->second.empty() || names.contains(name->second) ||
          outputs.contains(info.name()))
        continue;
      info.set_name(name->second);
      // The shapes may be those of another call.
      if (info.has_type()) *info.mutable_type() = WithoutShape(info.type());
      *body.add_value_info() = std::move(info);
    }
    b.Splice(std::move(body), names, opset);
  }
  Values results;
  for (const std::string& output : function.output()) {
    const auto found = names.find(instance.renamed[output]);
    results.push_back(found == names.end() ? nullptr : found->second);
  }
  for (size_t i = 0; i < b.output_count(); ++i) {
    if (b.Used(i) && (i >= results.size() || !results[i]))
      return Malformed("the function does not compute all of its outputs");
  }
  return b.Replace(results);
}

bool HasSchemaBody(const OperatorVersion& version) {
  return version.schema->HasFunction() || version.schema->HasContextDependentFunction();
}

absl::Status ExpandSchemaBody(Builder& b) {
  const onnx::OpSchema& schema = *b.version().schema;
  onnx::NodeProto call;
  Binding binding;
  std::deque<ir::Attribute> defaults;
  for (const AttributeSpec& spec : b.version().attributes) {
    if (const ir::Attribute* given = b.Attribute(spec.name)) {
      (*call.add_attribute() = ir::ToProto(*given)).set_name(spec.name);
      binding[spec.name] = given;
    } else if (spec.default_value) {
      binding[spec.name] = &defaults.emplace_back(ir::FromProto(*spec.default_value));
    }
  }
  if (!schema.HasContextDependentFunction()) {
    const int opset = schema.function_opset_versions().front();
    return ExpandCall(b, *schema.GetFunction(opset), binding, opset);
  }

  std::vector<onnx::TypeProto> types;
  for (Value* input : b.inputs()) {
    call.add_input(input ? input->name() : "");
    types.emplace_back();
    if (!input) continue;
    if (!b.FactsOf(input).container) RETURN_IF_ERROR(b.NeedType(input).status());
    FactsToType({.type = b.TypeOf(input), .shape = b.FactsOf(input).shape}, types.back());
    // Bodies copy these into their subgraphs, where our symbols must not appear.
    if (b.FactsOf(input).container) types.back() = WithoutShape(*b.FactsOf(input).container);
  }
  for (const Value* output : b.node().outputs()) call.add_output(output ? output->name() : "");
  const int opset = schema.context_dependent_function_opset_versions().front();
  onnx::FunctionProto function;
  try {
    if (!schema.BuildContextDependentFunction(onnx::FunctionBodyBuildContextImpl(call, types), function, opset)) {
      return Refuse("the standard gives no expansion for these attributes and types");
    }
  } catch (const std::runtime_error& error) {
    return Malformed(error.what());
  } catch (const std::logic_error& error) {
    return Malformed(error.what());
  }
  return ExpandCall(b, function, binding, opset);
}

}  // namespace opshift
