#include "ir/io/reference.h"

#include <charconv>
#include <limits>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "ir/status_macros.h"

namespace opshift::io {
namespace {

// Plain decimal digits only: onnxruntime takes no sign, space or prefix.
absl::StatusOr<int64_t> ParseNumber(std::string_view key, std::string_view text) {
  int64_t number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  const bool whole = end == text.data() + text.size() && error != std::errc::invalid_argument;
  if (whole && error == std::errc() && text[0] != '-') return number;
  return absl::InvalidArgumentError(absl::StrCat("its ", key, " '", absl::CHexEscape(text.substr(0, 40)), "' is ",
                                                 !whole           ? "not a decimal number"
                                                 : text[0] == '-' ? "negative"
                                                                  : "too large"));
}

absl::StatusOr<int64_t> SizeOf(const ir::Tensor& tensor, int64_t stated) {
  if (tensor.type() == ir::kString) return absl::InvalidArgumentError("strings cannot be stored in a data file");
  if (ir::Info(tensor.type()).bits == 0) {
    if (stated > 0) return stated;
    return absl::InvalidArgumentError(absl::StrCat("it has no length, and its type ", tensor.type(), " is unknown"));
  }
  const std::optional<int64_t> size = tensor.byte_size();
  // Like onnxruntime, take a length of 0 as none.
  if (size && (stated == 0 || stated == *size)) return *size;
  const std::string shape =
      absl::StrCat(ir::Info(tensor.type()).name, "[", absl::StrJoin(tensor.proto().dims(), ","), "]");
  if (!size) return absl::InvalidArgumentError(absl::StrCat("its shape ", shape, " is negative or too large"));
  return absl::InvalidArgumentError(
      absl::StrCat("its length is ", stated, " bytes, but its shape ", shape, " takes ", *size));
}

}  // namespace

absl::StatusOr<Reference> ParseReference(const ir::Tensor& tensor) {
  Reference reference;
  std::string_view offset = "0", length = "0";
  bool has_length = false;
  for (const onnx::StringStringEntryProto& entry : tensor.proto().external_data()) {
    if (entry.key() == "location") reference.location = entry.value();
    if (entry.key() == "offset") offset = entry.value();
    if (entry.key() == "length") length = entry.value();
    has_length |= entry.key() == "length";
    if (entry.key() == "checksum") reference.checksum = entry.value();
  }
  if (reference.location.empty()) return absl::InvalidArgumentError("it is marked as external but has no location");
  if (reference.location.find('\0') != std::string_view::npos) {
    return absl::InvalidArgumentError("its location holds a NUL byte");
  }
  ASSIGN_OR_RETURN(reference.range.offset, ParseNumber("offset", offset));
  ASSIGN_OR_RETURN(const int64_t stated, ParseNumber("length", length));
  ASSIGN_OR_RETURN(reference.range.length, SizeOf(tensor, stated));
  reference.states_length = has_length && stated == reference.range.length;
  if (reference.range.offset > std::numeric_limits<int64_t>::max() - reference.range.length) {
    return absl::InvalidArgumentError(absl::StrCat("its offset '", offset, "' is too large"));
  }
  return reference;
}

void SetKey(onnx::TensorProto& tensor, std::string_view key, std::string_view value) {
  bool found = false;
  for (onnx::StringStringEntryProto& entry : *tensor.mutable_external_data()) {
    if (entry.key() != key) continue;
    entry.set_value(value);
    found = true;
  }
  if (found) return;
  onnx::StringStringEntryProto& entry = *tensor.add_external_data();
  entry.set_key(key);
  entry.set_value(value);
}

}  // namespace opshift::io
