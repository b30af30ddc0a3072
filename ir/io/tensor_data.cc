#include "ir/io/tensor_data.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "ir/io/transfer.h"
#include "ir/io/wire_format.h"
#include "ir/status_macros.h"

namespace opshift::io {
namespace {

using onnx::TensorProto;

static_assert(std::endian::native == std::endian::little, "raw_data is little-endian");

struct TypedField {
  int number;
  int raw_bytes;  // What one entry takes in raw_data. Types below a byte pack one byte in each entry.
};

TypedField TypedFieldOf(int32_t type) {
  if (type == ir::kFloat || type == ir::kComplex64) return {TensorProto::kFloatDataFieldNumber, 4};
  if (type == ir::kDouble || type == ir::kComplex128) return {TensorProto::kDoubleDataFieldNumber, 8};
  if (type == ir::kInt64) return {TensorProto::kInt64DataFieldNumber, 8};
  const int bytes = std::max(1, ir::Info(type).bits / 8);
  if (type == ir::kUint32 || type == ir::kUint64) return {TensorProto::kUint64DataFieldNumber, bytes};
  return {TensorProto::kInt32DataFieldNumber, bytes};
}

template <typename Visitor>
auto VisitTypedField(const TensorProto& tensor, Visitor visit) {
  switch (TypedFieldOf(tensor.data_type()).number) {
    case TensorProto::kFloatDataFieldNumber:
      return visit(tensor.float_data());
    case TensorProto::kDoubleDataFieldNumber:
      return visit(tensor.double_data());
    case TensorProto::kInt64DataFieldNumber:
      return visit(tensor.int64_data());
    case TensorProto::kUint64DataFieldNumber:
      return visit(tensor.uint64_data());
    default:
      return visit(tensor.int32_data());
  }
}

template <typename Entry>
void AddEntries(std::string_view raw, size_t width, google::protobuf::RepeatedField<Entry>& field) {
  for (size_t at = 0; at < raw.size(); at += width) {
    Entry entry = 0;
    std::memcpy(&entry, &raw[at], width);
    field.Add(entry);
  }
}

// 0 for varints.
int EntryBytes(int field) {
  if (field == TensorProto::kRawDataFieldNumber) return 1;
  return field == TensorProto::kFloatDataFieldNumber ? 4 : field == TensorProto::kDoubleDataFieldNumber ? 8 : 0;
}

bool EndsVarint(char byte) { return static_cast<uint8_t>(byte) < 0x80; }

// How many bytes the tensor's values would take in raw_data.
absl::StatusOr<int64_t> HeldBytes(const ir::Tensor& tensor, const File* model_file) {
  const TypedField typed = TypedFieldOf(tensor.type());
  if (const std::optional<ir::SourceRange>& range = tensor.source_range()) {
    if (range->field == TensorProto::kRawDataFieldNumber) return range->length;
    if (range->field != typed.number) return 0;
    ASSIGN_OR_RETURN(const std::optional<int64_t> entries, CountEntries(*model_file, *range));
    return entries.value_or(0) * typed.raw_bytes;
  }
  if (!tensor.proto().raw_data().empty()) return std::ssize(tensor.proto().raw_data());
  return VisitTypedField(tensor.proto(), [](const auto& field) { return int64_t{field.size()}; }) * typed.raw_bytes;
}

}  // namespace

bool IsDataField(int number) {
  return number == TensorProto::kRawDataFieldNumber || number == TensorProto::kFloatDataFieldNumber ||
         number == TensorProto::kInt32DataFieldNumber || number == TensorProto::kStringDataFieldNumber ||
         number == TensorProto::kInt64DataFieldNumber || number == TensorProto::kDoubleDataFieldNumber ||
         number == TensorProto::kUint64DataFieldNumber;
}

bool HasData(const TensorProto& tensor) {
  return !tensor.raw_data().empty() || !tensor.float_data().empty() || !tensor.int32_data().empty() ||
         !tensor.string_data().empty() || !tensor.int64_data().empty() || !tensor.double_data().empty() ||
         !tensor.uint64_data().empty();
}

void ClearData(TensorProto& tensor) {
  tensor.clear_raw_data();
  tensor.clear_float_data();
  tensor.clear_int32_data();
  tensor.clear_string_data();
  tensor.clear_int64_data();
  tensor.clear_double_data();
  tensor.clear_uint64_data();
}

TensorProto WithoutStorage(TensorProto tensor) {
  ClearData(tensor);
  tensor.clear_external_data();
  tensor.clear_data_location();
  return tensor;
}

absl::Status AboutTensor(const ir::Tensor& tensor, const absl::Status& status) {
  if (status.ok()) return status;
  return absl::Status(status.code(), tensor.name().empty()
                                         ? absl::StrCat("an unnamed tensor: ", status.message())
                                         : absl::StrCat("tensor '", tensor.name(), "': ", status.message()));
}

std::string RawBytes(const TensorProto& tensor) {
  if (!tensor.raw_data().empty()) return tensor.raw_data();
  const size_t width = TypedFieldOf(tensor.data_type()).raw_bytes;
  return VisitTypedField(tensor, [&](const auto& field) {
    std::string bytes;
    bytes.reserve(field.size() * width);
    for (const auto& entry : field) bytes.append(reinterpret_cast<const char*>(&entry), width);
    return bytes;
  });
}

void MoveToTypedField(TensorProto& tensor) {
  const auto [field, width] = TypedFieldOf(tensor.data_type());
  if (tensor.raw_data().empty() || ir::Info(tensor.data_type()).bits == 0 || tensor.raw_data().size() % width != 0)
    return;
  const std::string raw = std::move(*tensor.mutable_raw_data());
  ClearData(tensor);
  if (field == TensorProto::kFloatDataFieldNumber) AddEntries(raw, width, *tensor.mutable_float_data());
  if (field == TensorProto::kDoubleDataFieldNumber) AddEntries(raw, width, *tensor.mutable_double_data());
  if (field == TensorProto::kInt64DataFieldNumber) AddEntries(raw, width, *tensor.mutable_int64_data());
  if (field == TensorProto::kUint64DataFieldNumber) AddEntries(raw, width, *tensor.mutable_uint64_data());
  if (field == TensorProto::kInt32DataFieldNumber) AddEntries(raw, width, *tensor.mutable_int32_data());
  for (int32_t& entry : *tensor.mutable_int32_data()) {
    if (tensor.data_type() == ir::kInt8) entry = static_cast<int8_t>(entry);
    if (tensor.data_type() == ir::kInt16) entry = static_cast<int16_t>(entry);
  }
}

bool IsRaw(const ir::SourceRange& range) { return EntryBytes(range.field) != 0; }

absl::Status ForEachRawChunk(const File& file, const ir::SourceRange& range, int32_t type,
                             absl::FunctionRef<absl::Status(std::string_view)> visit) {
  if (IsRaw(range)) return ForEachChunk(file, {range.offset, range.length}, visit);
  std::string pending;
  return ForEachChunk(file, {range.offset, range.length}, [&](std::string_view chunk) {
    pending += chunk;
    const int64_t whole = pending.rend() - std::find_if(pending.rbegin(), pending.rend(), EndsVarint);
    TensorProto part;
    if (!part.ParseFromString(DelimitedHeader(range.field, whole).append(pending, 0, whole))) {
      return absl::DataLossError(absl::StrCat("'", file.path().native(), "' changed while it was being read"));
    }
    pending.erase(0, whole);
    part.set_data_type(type);
    return visit(RawBytes(part));
  });
}

absl::StatusOr<std::optional<int64_t>> CountEntries(const File& file, const ir::SourceRange& range) {
  if (const int bytes = EntryBytes(range.field)) {
    return range.length % bytes == 0 ? std::optional(range.length / bytes) : std::nullopt;
  }
  int64_t entries = 0, unfinished = 0, longest = 0;
  RETURN_IF_ERROR(ForEachChunk(file, {range.offset, range.length}, [&](std::string_view chunk) {
    for (const char byte : chunk) {
      entries += EndsVarint(byte);
      unfinished = EndsVarint(byte) ? 0 : unfinished + 1;
      longest = std::max(longest, unfinished);
    }
    return absl::OkStatus();
  }));
  return unfinished == 0 && longest < 10 ? std::optional(entries) : std::nullopt;
}

absl::Status CheckInlineSize(const ir::Tensor& tensor, const File* model_file) {
  if (ir::Info(tensor.type()).bits == 0 || tensor.proto().has_segment()) return absl::OkStatus();
  ASSIGN_OR_RETURN(const int64_t held, HeldBytes(tensor, model_file));
  const std::optional<int64_t> size = tensor.byte_size();
  if (size == held) return absl::OkStatus();
  return AboutTensor(tensor, absl::InvalidArgumentError(
                                 absl::StrCat("it holds ", held, " bytes of values, but ", ir::Info(tensor.type()).name,
                                              "[", absl::StrJoin(tensor.proto().dims(), ","), "] ",
                                              size ? absl::StrCat("takes ", *size) : "is no possible shape")));
}

}  // namespace opshift::io
