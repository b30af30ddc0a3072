#include "converter/rewrite/legality.h"

#include "absl/strings/str_cat.h"

namespace opshift {
namespace {

// No operator has gained an attribute whose default is a list or a tensor.
bool IsDefault(const onnx::AttributeProto& value, const AttributeSpec& spec) {
  const onnx::AttributeProto* usual = spec.default_value;
  return usual && value.i() == usual->i() && value.f() == usual->f() && value.s() == usual->s();
}

}  // namespace

absl::Status CheckWellFormed(const ir::Node& node, const OperatorVersion& version, const Analysis& analysis) {
  const size_t inputs = node.inputs().size(), outputs = node.outputs().size();
  if (std::cmp_less(inputs, version.min_inputs) || (inputs > 0 && !version.input(inputs - 1))) {
    return Malformed(absl::StrCat("it cannot have ", inputs, " inputs"));
  }
  if (std::cmp_less(outputs, version.min_outputs) || (outputs > 0 && !version.output(outputs - 1))) {
    return Malformed(absl::StrCat("it cannot have ", outputs, " outputs"));
  }
  for (size_t i = 0; i < inputs; ++i) {
    const Parameter& parameter = *version.input(i);
    if (!node.input(i) && !parameter.optional && !(parameter.variadic && parameter.variable.empty())) {
      return Malformed(absl::StrCat("input '", parameter.name, "' is missing"));
    }
  }
  if (outputs > 0 && !node.output(0) && !version.output(0)->optional && !version.output(0)->variadic) {
    return Malformed("its output has no name");
  }
  for (const AttributeSpec& spec : version.attributes) {
    const ir::Attribute* attribute = analysis.AttributeOf(node, spec.name);
    if (!attribute) {
      if (spec.required && !analysis.HasUnboundAttribute(node))
        return Malformed(absl::StrCat("attribute '", spec.name, "' is missing"));
    } else if ((attribute->proto.has_type() && attribute->proto.type() != spec.type) ||
               (spec.type == onnx::AttributeProto::TENSOR && !attribute->tensor()) ||
               (spec.type == onnx::AttributeProto::GRAPH && !attribute->graph())) {
      return Malformed(absl::StrCat("attribute '", spec.name, "' has the wrong type"));
    }
  }
  return absl::OkStatus();
}

absl::Status CheckFitsNamesake(const ir::Node& node, const OperatorVersion& namesake, const Analysis& analysis) {
  std::string misfit(CheckWellFormed(node, namesake, analysis).message());
  for (const ir::Attribute& attribute : node.attributes) {
    if (!namesake.attribute(attribute.name())) misfit = absl::StrCat("it has no attribute '", attribute.name(), "'");
  }
  if (misfit.empty()) return absl::OkStatus();
  return Refuse(
      absl::StrCat("it is not standard at its own opset, and the target's operator of that name differs: ", misfit));
}

absl::Status FitSignature(Builder& b, const OperatorVersion& next) {
  const ir::Node& node = b.node();
  for (size_t i = node.attributes.size(); i-- > 0;) {
    const std::string& name = node.attributes[i].name();
    const AttributeSpec* spec = next.attribute(name) ? nullptr : b.version().attribute(name);
    if (!spec) continue;
    const ir::Attribute* attribute = b.Attribute(name);
    // consumed_inputs was a hint about memory, and never changed a result.
    if (attribute && name != "consumed_inputs" && !IsDefault(attribute->proto, *spec)) {
      return Refuse(absl::StrCat("the other version has no attribute '", name, "'"));
    }
    b.Drop(spec->name);
  }
  if (!node.inputs().empty() && !next.input(node.inputs().size() - 1)) {
    b.SetInputs(b.inputs());
    if (const size_t count = node.inputs().size(); count > 0 && !next.input(count - 1)) {
      return Refuse(absl::StrCat("the other version has no input '", b.version().input(count - 1)->name, "'"));
    }
  }
  if (std::cmp_less(node.inputs().size(), next.min_inputs)) {
    return Refuse(absl::StrCat("the other version needs at least ", next.min_inputs, " inputs"));
  }
  while (b.output_count() > 0 && !next.output(b.output_count() - 1)) {
    const size_t last = b.output_count() - 1;
    if (b.Used(last))
      return Refuse(absl::StrCat("the other version has no output '", b.version().output(last)->name, "'"));
    b.SetOutputCount(last);
  }
  return absl::OkStatus();
}

bool MayLackType(const ir::Node& node, const OperatorVersion& source, const OperatorVersion& version,
                 Analysis& analysis) {
  for (size_t i = 0; i < node.inputs().size(); ++i) {
    const Facts& facts = analysis.Of(node.input(i));
    if (!node.input(i) || facts.type != ir::kUndefined || facts.container || !source.input(i) || !version.input(i))
      continue;
    for (const DataType usual : {ir::kFloat, ir::kInt32, ir::kInt64, ir::kBool}) {
      if (source.input(i)->Allows(usual) && !version.input(i)->Allows(usual)) return true;
    }
  }
  return false;
}

std::optional<TypeMismatch> FindTypeMismatch(const ir::Node& node, const OperatorVersion& version, Analysis& analysis) {
  const size_t inputs = node.inputs().size();
  for (size_t i = 0; i < inputs + node.outputs().size(); ++i) {
    const Parameter* parameter = i < inputs ? version.input(i) : version.output(i - inputs);
    const Facts& facts = analysis.Of(i < inputs ? node.input(i) : node.output(i - inputs));
    if (parameter && !parameter->Allows(facts)) return TypeMismatch{parameter, &facts};
  }
  return std::nullopt;
}

}  // namespace opshift
