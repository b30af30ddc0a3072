#include "ir/io/onnx_text.h"

#include <algorithm>
#include <charconv>
#include <locale>
#include <map>
#include <sstream>

#include "absl/functional/function_ref.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "ir/io/tensor_data.h"
#include "ir/io/wire_format.h"
#include "onnx/defs/parser.h"
#include "onnx/defs/printer.h"

namespace opshift::io {
namespace {

namespace pb = google::protobuf;

std::vector<const pb::FieldDescriptor*> FieldsOf(const pb::Message& message) {
  std::vector<const pb::FieldDescriptor*> fields;
  message.GetReflection()->ListFields(message, &fields);
  return fields;
}

void ForEachMessage(pb::Message& message, absl::FunctionRef<void(pb::Message&)> visit) {
  visit(message);
  const pb::Reflection& reflection = *message.GetReflection();
  for (const pb::FieldDescriptor* field : FieldsOf(message)) {
    if (!field->message_type()) continue;
    if (!field->is_repeated()) ForEachMessage(*reflection.MutableMessage(&message, field), visit);
    for (int i = 0; field->is_repeated() && i < reflection.FieldSize(message, field); ++i) {
      ForEachMessage(*reflection.MutableRepeatedMessage(&message, field, i), visit);
    }
  }
}

template <typename Type>
void ForEach(onnx::ModelProto& model, absl::FunctionRef<void(Type&)> visit) {
  ForEachMessage(model, [&](pb::Message& message) {
    if (Type* typed = pb::DynamicCastMessage<Type>(&message)) visit(*typed);
  });
}

// The parser recurses without a limit.
bool BracketsNestTooDeep(std::string_view text) {
  int depth = 0;
  for (size_t i = 0; i < text.size() && depth <= kMaxMessageDepth; ++i) {
    if (text[i] == '#') i = std::min(text.find('\n', i), text.size() - 1);
    if (text[i] == '(' || text[i] == '{') ++depth;
    if (text[i] == ')' || text[i] == '}') depth = std::max(0, depth - 1);
    if (text[i] != '"') continue;
    for (++i; i < text.size() && text[i] != '"'; ++i) i += text[i] == '\\';
  }
  return depth > kMaxMessageDepth;
}

// The printer keeps six digits, and writes 1.0 as an integer. This writes the shortest exact float literal.
class ExactNumbers : public std::num_put<char> {
 public:
  // A float arrives here as a double, so only a model without doubles can have the shorter digits of floats.
  explicit ExactNumbers(bool has_doubles) : has_doubles_(has_doubles) {}

 private:
  using std::num_put<char>::do_put;

  iter_type do_put(iter_type out, std::ios_base&, char, double number) const override {
    char digits[32];
    const std::to_chars_result written = has_doubles_
                                             ? std::to_chars(digits, std::end(digits), number)
                                             : std::to_chars(digits, std::end(digits), static_cast<float>(number));
    std::string text(digits, written.ptr);
    if (text.find_first_not_of("-0123456789") == std::string::npos) text += ".0";
    return std::ranges::copy(text, out).out;
  }

  const bool has_doubles_;
};

// The printer leaves out the values of these types, although the parser reads them. They are printed as the
// type of the field that holds them.
std::optional<ir::DataType> StandInFor(int32_t type) {
  if (type == ir::kComplex64) return ir::kFloat;
  if (type == ir::kComplex128) return ir::kDouble;
  const bool narrow = type == ir::kFloat16 || (type >= ir::kBfloat16 && type < ir::kDataTypeCount);
  return narrow ? std::optional(ir::kInt32) : std::nullopt;
}

// An impossible first dimension marks the place where the real type's name goes back into the text.
void Disguise(onnx::TensorProto& tensor, ir::DataType stand_in, std::map<std::string, std::string>& repairs) {
  const int64_t mark = std::numeric_limits<int64_t>::min() + tensor.data_type();
  const std::string printed = absl::StrCat(ir::Info(stand_in).name, "[", mark);
  const std::string_view name = ir::Info(tensor.data_type()).name;
  repairs.try_emplace(printed + "]", name);
  repairs.try_emplace(printed + ",", absl::StrCat(name, "["));
  tensor.set_data_type(stand_in);
  tensor.add_dims(mark);
  std::ranges::rotate(*tensor.mutable_dims(), tensor.mutable_dims()->end() - 1);
}

}  // namespace

absl::Status ParseOnnxText(const std::string& text, onnx::ModelProto& model) {
  if (BracketsNestTooDeep(text)) return NestsTooDeep();
  // The parser would take a NUL for the end, and drop the rest.
  if (const size_t at = text.find('\0'); at != std::string::npos) {
    return absl::InvalidArgumentError(absl::StrCat("byte ", at, " is NUL"));
  }
  try {
    const auto status = onnx::OnnxParser(text.c_str()).Parse(model);
    if (!status.IsOK()) return absl::InvalidArgumentError(status.ErrorMessage());
  } catch (const std::logic_error&) {
    return absl::InvalidArgumentError("a number is malformed or out of range");
  } catch (const std::runtime_error& error) {
    return absl::InvalidArgumentError(error.what());
  }
  // For `alpha: float = 1`, as onnx prints it, the parser sets the integer too, and the checker rejects that.
  ForEach<onnx::AttributeProto>(model, [](onnx::AttributeProto& attribute) {
    if (attribute.type() == onnx::AttributeProto::FLOAT && attribute.has_f()) attribute.clear_i();
  });
  return absl::OkStatus();
}

absl::StatusOr<std::string> PrintOnnxText(onnx::ModelProto model) {
  bool has_doubles = false;
  std::map<std::string, std::string> repairs;
  ForEach<onnx::TensorProto>(model, [&](onnx::TensorProto& tensor) {
    if (tensor.data_location() == onnx::TensorProto::EXTERNAL) return;
    MoveToTypedField(tensor);  // The printer reads the raw_data of only four types.
    has_doubles |= !tensor.double_data().empty();
    if (const std::optional<ir::DataType> type = StandInFor(tensor.data_type())) Disguise(tensor, *type, repairs);
  });
  std::ostringstream stream;
  stream.imbue(std::locale(std::locale::classic(), new ExactNumbers(has_doubles)));
  try {
    stream << model << "\n";
  } catch (const std::runtime_error& error) {
    return absl::InvalidArgumentError(error.what());
  }
  return absl::StrReplaceAll(stream.view(), repairs);
}

void CanonicalizeForOnnxText(onnx::ModelProto& model) {
  ForEach<onnx::TensorProto>(model, MoveToTypedField);
  ForEachMessage(model, [](pb::Message& message) {
    const pb::Reflection& reflection = *message.GetReflection();
    for (const pb::FieldDescriptor* field : FieldsOf(message)) {
      if (field->is_repeated() || field->containing_oneof()) continue;
      const pb::FieldDescriptor::CppType type = field->cpp_type();
      if ((type == field->CPPTYPE_STRING && reflection.GetString(message, field).empty()) ||
          (type == field->CPPTYPE_INT64 && reflection.GetInt64(message, field) == 0) ||
          (type == field->CPPTYPE_ENUM && reflection.GetEnumValue(message, field) == 0)) {
        reflection.ClearField(&message, field);
      }
    }
  });
}

}  // namespace opshift::io
