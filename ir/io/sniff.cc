#include "ir/io/sniff.h"

#include <algorithm>
#include <string>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/strip.h"
#include "ir/io/transfer.h"
#include "ir/status_macros.h"

namespace opshift::io {
namespace {

using std::string_view_literals::operator""sv;

struct Signature {
  size_t offset;
  std::string_view bytes;
  std::string_view description;
};

constexpr Signature kSignatures[] = {
    {0, "version https://git-lfs", kLfsPointer},
    {0, "PK\3\4", "a zip archive or a PyTorch checkpoint; unpack it, or export it with torch.onnx.export"},
    {0, "\x80\x02\x8a\x0a", "a PyTorch checkpoint; export it with torch.onnx.export"},
    {0, "\x80\x04\x95", "a Python pickle, such as a PyTorch checkpoint; export the model to ONNX"},
    {0, "\x80\x05\x95", "a Python pickle, such as a PyTorch checkpoint; export the model to ONNX"},
    {0, "GGUF", "a GGUF file; export the original model to ONNX"},
    {0, "\x89HDF", "an HDF5 file, such as a Keras model; export the model to ONNX"},
    {0, "\x1f\x8b\x08", "a gzip archive; unpack it first"},
    // The zeros end a small offset, and tell these from a model whose producer is "ORTModule".
    {2, "\0\0ORTM"sv, "an onnxruntime .ort file; use the ONNX model that it was made from"},
    {2, "\0\0TFL3"sv, "a TensorFlow Lite model; export the model to ONNX"},
    // A 64-bit length and then a JSON object.
    {4, "\0\0\0\0{"sv, "a safetensors file, which holds weights but no graph; export the model to ONNX"},
};

}  // namespace

absl::StatusOr<std::optional<std::string_view>> Sniff(const File& file, int64_t size) {
  if (size == 0) return "empty";
  ASSIGN_OR_RETURN(const std::string head, ReadRange(file, {0, std::min<int64_t>(size, 256)}));
  for (const Signature& signature : kSignatures) {
    if (head.size() >= signature.offset &&
        std::string_view(head).substr(signature.offset).starts_with(signature.bytes)) {
      return signature.description;
    }
  }
  const std::string_view text = absl::StripLeadingAsciiWhitespace(absl::StripPrefix(head, "\xEF\xBB\xBF"));
  for (const std::string_view tag : {"<!doctype html", "<html", "<head", "<!--", "<?xml"}) {
    if (absl::StartsWithIgnoreCase(text, tag)) return "an HTML page; download the raw file instead of its web page";
  }
  return std::nullopt;
}

bool StartsLikeModel(const File& file) {
  // The IR version, and the tag of a field that may follow it.
  const std::string head = ReadRange(file, {0, 3}).value_or("");
  return head.size() == 3 && head[0] == '\x08' && absl::StrContains("\x12\x1a\x22\x28\x32\x3a\x42", head[2]);
}

bool StartsLikeText(const File& file) {
  const std::string head = ReadRange(file, {0, 40}).value_or("");
  return absl::StrContains(head, "ir_version") || absl::StrContains(head, "irVersion");
}

bool MayBeLfsPointer(int64_t size) { return size >= 120 && size <= 160; }

}  // namespace opshift::io
