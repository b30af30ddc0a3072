#include "converter/analysis/schemas.h"

#include <algorithm>

#include "absl/strings/strip.h"
#include "converter/analysis/inference_guards.h"
#include "onnx/defs/schema.h"

namespace opshift {
namespace {

// `text` is such as "optional(seq(tensor(float)))". Maps have never changed, so they are left out.
void AddType(std::string_view text, Parameter& parameter) {
  const bool optional = absl::ConsumePrefix(&text, "optional(");
  const bool sequence = absl::ConsumePrefix(&text, "seq(");
  if (!absl::ConsumePrefix(&text, "tensor(")) return;
  if (const auto type = ir::DataTypeNamed(text.substr(0, text.find(')')))) {
    parameter.types[(optional ? Parameter::kOptional : 0) + (sequence ? Parameter::kSequence : 0)] |= 1U << *type;
  }
}

std::vector<Parameter> Digest(const std::vector<onnx::OpSchema::FormalParameter>& formals) {
  std::vector<Parameter> parameters;
  for (const auto& formal : formals) {
    Parameter& parameter = parameters.emplace_back();
    parameter.name = formal.GetName();
    parameter.optional = formal.GetOption() == onnx::OpSchema::Optional;
    parameter.variadic = formal.GetOption() == onnx::OpSchema::Variadic;
    if (formal.GetIsHomogeneous()) parameter.variable = formal.GetTypeStr();
    for (const std::string* type : formal.GetTypes()) AddType(*type, parameter);
  }
  return parameters;
}

OperatorVersion Digest(const onnx::OpSchema& schema) {
  OperatorVersion version = {.schema = &schema,
                             .since = schema.since_version(),
                             .deprecated = schema.deprecated(),
                             .min_inputs = schema.min_input(),
                             .min_outputs = schema.min_output(),
                             .inputs = Digest(schema.inputs()),
                             .outputs = Digest(schema.outputs())};
  for (const auto& [name, attribute] : schema.attributes()) {
    const bool has_default = attribute.default_value.type() != onnx::AttributeProto::UNDEFINED;
    version.attributes.push_back(
        {name, attribute.type, attribute.required, has_default ? &attribute.default_value : nullptr});
  }
  std::ranges::sort(version.attributes, {}, &AttributeSpec::name);
  if (schema.has_type_and_shape_inference_function()) version.infer = GuardedInference(schema);
  return version;
}

const Parameter* ParameterAt(const std::vector<Parameter>& parameters, size_t index) {
  if (index < parameters.size()) return &parameters[index];
  return !parameters.empty() && parameters.back().variadic ? &parameters.back() : nullptr;
}

}  // namespace

std::optional<int> LatestOpset(std::string_view domain) {
  const auto& ranges = onnx::OpSchemaRegistry::DomainToVersionRange::Instance().Map();
  const auto found = ranges.find(std::string(CanonicalDomain(domain)));
  return found == ranges.end() ? std::nullopt : std::optional(found->second.second);
}

bool Parameter::Allows(const Facts& facts) const {
  if (!facts.container) return facts.type == ir::kUndefined || Allows(facts.type);
  const onnx::TypeProto* type = facts.container.get();
  int form = kTensor;
  if (type->has_optional_type()) {
    form += kOptional;
    type = &type->optional_type().elem_type();
  }
  if (type->has_sequence_type()) {
    form += kSequence;
    type = &type->sequence_type().elem_type();
  }
  const int32_t element = type->tensor_type().elem_type();
  return element <= 0 || element >= ir::kDataTypeCount || ((types[form] >> element) & 1);
}

const Parameter* OperatorVersion::input(size_t index) const { return ParameterAt(inputs, index); }
const Parameter* OperatorVersion::output(size_t index) const { return ParameterAt(outputs, index); }

const AttributeSpec* OperatorVersion::attribute(std::string_view name) const {
  const auto found = std::ranges::find(attributes, name, &AttributeSpec::name);
  return found == attributes.end() ? nullptr : &*found;
}

const OperatorVersion* OperatorHistory::At(int opset) const {
  for (auto version = versions.rbegin(); version != versions.rend(); ++version) {
    if (version->since <= opset) return &*version;
  }
  return nullptr;
}

const OperatorHistory& Schemas::Of(std::string_view domain, const std::string& op_type) {
  std::unique_ptr<OperatorHistory>& history = domains_[domain][op_type];
  if (history) return *history;
  history = std::make_unique<OperatorHistory>();
  int opset = LatestOpset(domain).value_or(0);
  while (const onnx::OpSchema* schema = onnx::OpSchemaRegistry::Schema(op_type, opset, std::string(domain))) {
    history->versions.push_back(Digest(*schema));
    opset = schema->since_version() - 1;
  }
  std::ranges::reverse(history->versions);
  return *history;
}

}  // namespace opshift
