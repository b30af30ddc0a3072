#include "ir/io/text_format.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "google/protobuf/io/tokenizer.h"
#include "google/protobuf/json/json.h"
#include "google/protobuf/text_format.h"
#include "ir/io/onnx_text.h"
#include "ir/io/wire_format.h"
#include "ir/status_macros.h"

namespace opshift::io {
namespace {

namespace pb = google::protobuf;

std::string_view NameOf(TextFormat format) {
  return format == TextFormat::kOnnxText ? "ONNX text" : format == TextFormat::kJson ? "JSON" : "protobuf text";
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

class FirstError : public pb::io::ErrorCollector {
 public:
  void RecordError(int line, pb::io::ColumnNumber column, std::string_view message) override {
    if (text.empty()) text = absl::StrCat("line ", line + 1, ", column ", column + 1, ": ", message);
  }

  std::string text;
};

absl::Status Parse(const std::string& text, TextFormat format, onnx::ModelProto& model) {
  if (format == TextFormat::kOnnxText) return ParseOnnxText(text, model);
  if (format == TextFormat::kJson) return pb::json::JsonStringToMessage(text, &model);
  FirstError error;
  pb::TextFormat::Parser parser;
  parser.RecordErrorsTo(&error);
  parser.SetRecursionLimit(kMaxMessageDepth);
  return parser.ParseFromString(text, &model) ? absl::OkStatus() : absl::InvalidArgumentError(error.text);
}

absl::StatusOr<std::string> Print(const onnx::ModelProto& model, TextFormat format) {
  if (format == TextFormat::kOnnxText) return PrintOnnxText(model);
  std::string text;
  if (format == TextFormat::kJson) {
    RETURN_IF_ERROR(
        pb::json::MessageToJsonString(model, &text, {.add_whitespace = true, .preserve_proto_field_names = true}));
    return text;
  }
  pb::TextFormat::Printer printer;
  printer.SetHideUnknownFields(true);  // No parser takes them back; the comparison names them.
  if (!printer.PrintToString(model, &text)) return absl::InvalidArgumentError("protobuf cannot print it");
  return text;
}

// Parsers quote the whole line, and a line may hold a tensor.
std::string Shorten(std::string_view message) {
  constexpr size_t kEndBytes = 150;
  const std::string line = absl::StrJoin(absl::StrSplit(message, absl::ByAnyChar(" \n"), absl::SkipEmpty()), " ");
  if (line.size() <= 2 * kEndBytes) return line;
  return absl::StrCat(line.substr(0, kEndBytes), " ... ", line.substr(line.size() - kEndBytes));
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
  const std::string_view others = format == TextFormat::kTextProto ? ".onnx" : ".onnx or .textproto";
  return absl::FailedPreconditionError(
      absl::StrCat(NameOf(format), " cannot hold this model: ", why, "; write ", others, " instead"));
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
  onnx::ModelProto model;
  const absl::Status parsed = Parse(text, format, model);
  if (absl::IsResourceExhausted(parsed)) return parsed;
  if (!parsed.ok()) {
    return absl::InvalidArgumentError(
        absl::StrCat("it is not a model in ", NameOf(format), ": ", Shorten(parsed.message())));
  }
  if (!onnx::ModelProto().ParseFromString(model.SerializeAsString())) return NestsTooDeep();
  return model;
}

absl::StatusOr<std::string> PrintText(const onnx::ModelProto& model, TextFormat format) {
  absl::StatusOr<std::string> text = Print(model, format);
  if (!text.ok()) return CannotHold(format, text.status().message());
  if (std::ssize(*text) > kMaxMessageBytes) return CannotHold(format, "the text would pass 2 GiB");
  absl::StatusOr<onnx::ModelProto> reread = ParseText(*text, format);
  if (!reread.ok()) {
    return CannotHold(format, absl::StrCat("its text would not load (", reread.status().message(), ")"));
  }
  onnx::ModelProto original = model;
  if (format == TextFormat::kOnnxText) {
    CanonicalizeForOnnxText(original);
    CanonicalizeForOnnxText(*reread);
  }
  if (original.SerializeAsString() == reread->SerializeAsString()) return text;
  return CannotHold(format, absl::StrCat("it would lose or change ", FirstDifference(original, *reread)));
}

}  // namespace opshift::io
