#include "ir/io/text_format.h"

#include <algorithm>
#include <limits>
#include <locale>
#include <sstream>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "google/protobuf/io/tokenizer.h"
#include "google/protobuf/json/json.h"
#include "google/protobuf/text_format.h"
#include "ir/io/tensor_data.h"
#include "ir/io/wire_format.h"
#include "ir/status_macros.h"
#include "onnx/defs/parser.h"
#include "onnx/defs/printer.h"

namespace opshift::io {
namespace {

namespace pb = google::protobuf;

std::string_view NameOf(TextFormat format) {
  return format == TextFormat::kOnnxText ? "ONNX text" : format == TextFormat::kJson ? "JSON" : "protobuf text";
}

absl::Status TooDeep() {
  return absl::ResourceExhaustedError(absl::StrCat("it nests more than ", kMaxMessageDepth,
                                                   " deep (about 32 subgraphs), which protobuf does not load"));
}

// Takes off what editors on Windows add.
absl::Status Normalize(std::string& text) {
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF") || text.find('\0') < 2) {
    return absl::InvalidArgumentError("it is UTF-16 or UTF-32 text; save it as UTF-8");
  }
  if (text.starts_with("\xEF\xBB\xBF")) text.erase(0, 3);
  // In a file with bare line feeds, a CRLF may be part of a string.
  std::string with_line_feeds = text;
  if (absl::StrReplaceAll({{"\r\n", "\n"}}, &with_line_feeds) == std::ranges::count(text, '\n')) {
    text = std::move(with_line_feeds);
  }
  return absl::OkStatus();
}

// libonnx's parser recurses without a limit.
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

class FirstError : public pb::io::ErrorCollector {
 public:
  void RecordError(int line, pb::io::ColumnNumber column, std::string_view message) override {
    if (text.empty()) text = absl::StrCat("line ", line + 1, ", column ", column + 1, ": ", message);
  }

  std::string text;
};

// The parser's complaint; empty if there is none.
std::string Parse(const std::string& text, TextFormat format, onnx::ModelProto& model) {
  if (format == TextFormat::kJson) return std::string(pb::json::JsonStringToMessage(text, &model).message());
  if (format == TextFormat::kTextProto) {
    FirstError error;
    pb::TextFormat::Parser parser;
    parser.RecordErrorsTo(&error);
    parser.SetRecursionLimit(kMaxMessageDepth);
    return parser.ParseFromString(text, &model) || !error.text.empty() ? error.text : "it cannot be parsed";
  }
  // The parser would take a NUL for the end, and drop the rest.
  if (const size_t at = text.find('\0'); at != std::string::npos) return absl::StrCat("byte ", at, " is NUL");
  try {
    const auto status = onnx::OnnxParser(text.c_str()).Parse(model);
    return status.IsOK() ? "" : status.ErrorMessage();
  } catch (const std::logic_error&) {
    return "a number is malformed or out of range";
  } catch (const std::runtime_error& error) {
    return error.what();
  }
}

absl::StatusOr<std::string> Print(const onnx::ModelProto& model, TextFormat format) {
  std::string text;
  if (format == TextFormat::kJson) {
    RETURN_IF_ERROR(
        pb::json::MessageToJsonString(model, &text, {.add_whitespace = true, .preserve_proto_field_names = true}));
  } else if (format == TextFormat::kTextProto) {
    pb::TextFormat::Printer printer;
    printer.SetHideUnknownFields(true);  // No parser takes them back; the comparison names them.
    if (!printer.PrintToString(model, &text)) return absl::InvalidArgumentError("protobuf cannot print it");
  } else {
    std::ostringstream stream;
    stream.imbue(std::locale::classic());
    stream.precision(std::numeric_limits<double>::max_digits10);
    try {
      stream << model << "\n";
    } catch (const std::runtime_error& error) {
      return absl::InvalidArgumentError(error.what());
    }
    text = std::move(stream).str();
  }
  return text;
}

// Evens out what ONNX text spells in one way only, and what means the same to every consumer: the field that
// holds a tensor's values, and an empty string or zero against none.
void Canonicalize(pb::Message& message) {
  if (auto* tensor = pb::DynamicCastMessage<onnx::TensorProto>(&message); tensor && tensor->string_data().empty()) {
    std::string bytes = RawBytes(*tensor);
    ClearData(*tensor);
    tensor->set_raw_data(std::move(bytes));
  }
  const pb::Reflection& reflection = *message.GetReflection();
  std::vector<const pb::FieldDescriptor*> fields;
  reflection.ListFields(message, &fields);
  for (const pb::FieldDescriptor* field : fields) {
    if (field->message_type() && field->is_repeated()) {
      for (int i = 0; i < reflection.FieldSize(message, field); ++i) {
        Canonicalize(*reflection.MutableRepeatedMessage(&message, field, i));
      }
    } else if (field->message_type()) {
      Canonicalize(*reflection.MutableMessage(&message, field));
    } else if (!field->is_repeated() && !field->containing_oneof()) {
      const pb::FieldDescriptor::CppType type = field->cpp_type();
      if ((type == field->CPPTYPE_STRING && reflection.GetString(message, field).empty()) ||
          (type == field->CPPTYPE_INT64 && reflection.GetInt64(message, field) == 0) ||
          (type == field->CPPTYPE_ENUM && reflection.GetEnumValue(message, field) == 0)) {
        reflection.ClearField(&message, field);
      }
    }
  }
}

// The path to the first field that differs, such as "graph.node[2].doc_string". Consumes both messages.
// Bytes are compared, since numbers would hide a lost sign of zero or the payload of a NaN.
std::string FirstDifference(pb::Message& a, pb::Message& b) {
  const auto same = [](const pb::Message& x, const pb::Message& y) {
    return x.SerializeAsString() == y.SerializeAsString();
  };
  const pb::Reflection& reflection = *a.GetReflection();
  for (int index = 0; index < a.GetDescriptor()->field_count(); ++index) {
    const pb::FieldDescriptor* field = a.GetDescriptor()->field(index);
    const std::unique_ptr<pb::Message> x(a.New()), y(b.New());
    reflection.SwapFields(&a, x.get(), {field});
    reflection.SwapFields(&b, y.get(), {field});
    if (same(*x, *y)) continue;
    if (field->message_type() && !field->is_repeated()) {
      pb::Message &u = *reflection.MutableMessage(x.get(), field), &v = *reflection.MutableMessage(y.get(), field);
      if (!same(u, v)) return absl::StrCat(field->name(), ".", FirstDifference(u, v));
    } else if (field->message_type()) {
      for (int i = 0; i < std::min(reflection.FieldSize(*x, field), reflection.FieldSize(*y, field)); ++i) {
        pb::Message& u = *reflection.MutableRepeatedMessage(x.get(), field, i);
        pb::Message& v = *reflection.MutableRepeatedMessage(y.get(), field, i);
        if (!same(u, v)) return absl::StrCat(field->name(), "[", i, "].", FirstDifference(u, v));
      }
    }
    return std::string(field->name());
  }
  return "(unknown fields)";
}

absl::Status CannotHold(TextFormat format, std::string_view why) {
  return absl::FailedPreconditionError(absl::StrCat(NameOf(format), " cannot hold this model: ", why, "; write ",
                                                    format == TextFormat::kTextProto ? ".onnx" : ".onnx or .textproto",
                                                    " instead"));
}

}  // namespace

std::optional<TextFormat> TextFormatOf(const Path& path) {
  const std::string extension = absl::AsciiStrToLower(path.extension().native());
  if (extension == ".onnxtxt" || extension == ".onnxtext") return TextFormat::kOnnxText;
  if (extension == ".json" || extension == ".onnxjson") return TextFormat::kJson;
  if (extension == ".textproto" || extension == ".txtpb" || extension == ".prototxt" || extension == ".pbtxt") {
    return TextFormat::kTextProto;
  }
  return std::nullopt;
}

absl::StatusOr<onnx::ModelProto> ParseText(std::string text, TextFormat format) {
  RETURN_IF_ERROR(Normalize(text));
  if (format == TextFormat::kOnnxText && BracketsNestTooDeep(text)) return TooDeep();
  onnx::ModelProto model;
  if (const std::string error = Parse(text, format, model); !error.empty()) {
    return absl::InvalidArgumentError(
        absl::StrCat("it is not a model in ", NameOf(format), ": ", error.substr(0, 400)));
  }
  if (!onnx::ModelProto().ParseFromString(model.SerializeAsString())) return TooDeep();
  return model;
}

absl::StatusOr<std::string> PrintText(const onnx::ModelProto& model, TextFormat format) {
  absl::StatusOr<std::string> text = Print(model, format);
  if (!text.ok()) return CannotHold(format, text.status().message());
  if (std::ssize(*text) > kMaxMessageBytes) return CannotHold(format, "the text would pass 2 GiB");
  absl::StatusOr<onnx::ModelProto> reread = ParseText(*text, format);
  if (!reread.ok())
    return CannotHold(format, absl::StrCat("its text would not load (", reread.status().message(), ")"));
  onnx::ModelProto original = model;
  if (format == TextFormat::kOnnxText) {
    Canonicalize(original);
    Canonicalize(*reread);
  }
  if (original.SerializeAsString() == reread->SerializeAsString()) return text;
  return CannotHold(format, absl::StrCat("it would lose or change ", FirstDifference(original, *reread)));
}

}  // namespace opshift::io
