// The builder's questions.
#include "absl/strings/str_cat.h"
#include "converter/rewrite/builder.h"

namespace opshift {
namespace {

constexpr std::string_view kDeclare = "declare it in the graph's inputs or value_info";
constexpr std::string_view kFixShapes = "give the model's inputs fixed shapes";

absl::Status NotConstant(Analysis& analysis, const Value* value, std::string_view what) {
  if (!value) return Malformed(absl::StrCat(what, " is missing"));
  if (const ir::Tensor* tensor = value->initializer()) {
    if (!analysis.IsFixed(value)) {
      return Refuse(absl::StrCat(what, " is an initializer that the caller may override, but must be fixed"),
                    "take it out of the graph's inputs");
    }
    if (tensor->element_count() > Analysis::kReadLimit) return Refuse(absl::StrCat(what, " is too large to rewrite"));
    if (tensor->storage() == ir::Tensor::Storage::kExternal) {
      return Refuse(absl::StrCat(what, " is in a data file, and the model has no folder"),
                    "convert the model as a file");
    }
  }
  return Refuse(absl::StrCat(what, " is only known at run time, but must be fixed"), "make it a constant");
}

}  // namespace

absl::Status Refuse(std::string_view reason, std::string_view way_out) {
  return absl::FailedPreconditionError(absl::StrCat(reason, "\n", way_out));
}

absl::Status Malformed(std::string_view reason) { return absl::InvalidArgumentError(reason); }

Value* Builder::in(size_t index) const { return analysis().Present(node_.input(index)) ? node_.input(index) : nullptr; }

Values Builder::inputs() const {
  Values values(node_.inputs().size());
  for (size_t i = 0; i < values.size(); ++i) values[i] = in(i);
  return values;
}

const ir::Attribute* Builder::Attribute(std::string_view name) {
  const ir::Attribute* given = node_.FindAttribute(name);
  if (given && given->is_reference() && !analysis().context.binding) {
    status_.Update(Refuse(absl::StrCat("'", name, "' comes from the function's caller, and nothing calls the function"),
                          "remove the function, as --inline-functions does"));
  }
  return analysis().Resolve(given);
}

const onnx::AttributeProto* Builder::AttributeOrDefault(std::string_view name) {
  if (const ir::Attribute* attribute = Attribute(name)) return &attribute->proto;
  const AttributeSpec* spec = version_ ? version_->attribute(name) : nullptr;
  return spec ? spec->default_value : nullptr;
}

bool Builder::Has(std::string_view name) { return Attribute(name) != nullptr; }

int64_t Builder::Int(std::string_view name, int64_t fallback) {
  const onnx::AttributeProto* proto = AttributeOrDefault(name);
  return proto ? proto->i() : fallback;
}

float Builder::Float(std::string_view name, float fallback) {
  const onnx::AttributeProto* proto = AttributeOrDefault(name);
  return proto ? proto->f() : fallback;
}

std::string Builder::String(std::string_view name, std::string_view fallback) {
  const onnx::AttributeProto* proto = AttributeOrDefault(name);
  return proto ? proto->s() : std::string(fallback);
}

Ints Builder::IntList(std::string_view name, Ints fallback) {
  const onnx::AttributeProto* proto = AttributeOrDefault(name);
  if (!proto || proto->ints().empty()) return fallback;
  return {proto->ints().begin(), proto->ints().end()};
}

std::vector<float> Builder::FloatList(std::string_view name) {
  const onnx::AttributeProto* proto = AttributeOrDefault(name);
  return proto ? std::vector(proto->floats().begin(), proto->floats().end()) : std::vector<float>();
}

std::vector<std::string> Builder::StringList(std::string_view name) {
  const onnx::AttributeProto* proto = AttributeOrDefault(name);
  return proto ? std::vector(proto->strings().begin(), proto->strings().end()) : std::vector<std::string>();
}

std::optional<Ints> Builder::IntsOf(const Value* value) const {
  if (FactsOf(value).element_count() == 0) return Ints();
  const Literal* literal = ConstantOf(value);
  return literal ? std::optional(literal->ints()) : std::nullopt;
}

absl::StatusOr<DataType> Builder::NeedType(const Value* value) const {
  if (TypeOf(value) == ir::kUndefined)
    return Refuse("the rewrite needs an input's element type, which is unknown", kDeclare);
  return TypeOf(value);
}

absl::StatusOr<int64_t> Builder::NeedRank(const Value* value) const {
  if (!RankOf(value)) return Refuse("the rewrite needs an input's rank, which is unknown", kDeclare);
  return *RankOf(value);
}

absl::StatusOr<int64_t> Builder::NeedLength(const Value* value, int64_t axis) const {
  if (const std::optional<int64_t> length = LengthOf(value, axis)) return *length;
  return Refuse(
      absl::StrCat("the rewrite needs the length of an input's axis ", axis, ", which is only known at run time"),
      kFixShapes);
}

absl::StatusOr<Ints> Builder::NeedShape(const Value* value) const {
  if (std::optional<Ints> shape = FactsOf(value).static_shape()) return *std::move(shape);
  return Refuse("the rewrite needs an input's shape, which is only known at run time", kFixShapes);
}

absl::StatusOr<Ints> Builder::NeedInts(const Value* value, std::string_view what) const {
  if (std::optional<Ints> values = IntsOf(value)) return *std::move(values);
  return NotConstant(analysis(), value, what);
}

absl::StatusOr<std::vector<double>> Builder::NeedNumbers(const Value* value, std::string_view what) const {
  if (const Literal* literal = ConstantOf(value)) return literal->numbers();
  return NotConstant(analysis(), value, what);
}

absl::StatusOr<int64_t> Builder::NeedAxis(const Value* value, int64_t axis, int64_t more) const {
  const std::optional<int64_t> rank = RankOf(value);
  if (!rank) {
    if (axis >= 0) return axis;
    return Refuse("a negative axis must be counted from the front, and the input's rank is unknown", kDeclare);
  }
  if (axis < -(*rank + more) || axis >= *rank + more) {
    return Malformed(absl::StrCat("axis ", axis, " is out of range for rank ", *rank + more));
  }
  return axis < 0 ? axis + *rank + more : axis;
}

}  // namespace opshift
