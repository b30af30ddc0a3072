// The fields that hold a tensor's values, and raw_data's layout of them. Internal.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "ir/io/file_system.h"
#include "ir/tensor.h"

namespace opshift::io {

// raw_data or a typed field.
bool IsDataField(int number);
bool HasData(const onnx::TensorProto& tensor);
void ClearData(onnx::TensorProto& tensor);
// Everything but the values and the reference to them.
onnx::TensorProto WithoutStorage(onnx::TensorProto tensor);

// "tensor 'NAME': MESSAGE", under the same code.
absl::Status AboutTensor(const ir::Tensor& tensor, const absl::Status& status);

// Of a tensor in memory. Entries of a typed field that does not belong to its type are left out.
std::string RawBytes(const onnx::TensorProto& tensor);
// The reverse. It leaves alone a tensor whose raw_data is no whole number of entries.
void MoveToTypedField(onnx::TensorProto& tensor);
// RawBytes for a range of a file, a chunk at a time.
absl::Status ForEachRawChunk(const File& file, const ir::SourceRange& range, int32_t type,
                             absl::FunctionRef<absl::Status(std::string_view)> visit);
// Whether the range has raw_data's layout as it is.
bool IsRaw(const ir::SourceRange& range);

// The bytes of raw_data or the entries of a packed field; nothing if protobuf would not parse them.
// Only varints need reading.
absl::StatusOr<std::optional<int64_t>> CountEntries(const File& file, const ir::SourceRange& range);

// That a tensor which is not external holds as many values as its shape says, in a field of its type.
// `model_file` is needed for a source range only. Strings, segments and unknown types pass.
absl::Status CheckInlineSize(const ir::Tensor& tensor, const File* model_file);

}  // namespace opshift::io
