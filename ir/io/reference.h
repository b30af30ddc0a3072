// The external_data keys of a tensor. Internal.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "absl/status/statusor.h"
#include "ir/io/file_system.h"
#include "ir/tensor.h"

namespace opshift::io {

// Its views point into the tensor.
struct Reference {
  std::string_view location;
  // The length comes from the type and shape, as in onnxruntime. The end does not overflow.
  ByteRange range;
  bool states_length = false;
  std::optional<std::string_view> checksum;
};

// The last of a repeated key counts, as in every consumer. Messages do not name the tensor.
absl::StatusOr<Reference> ParseReference(const ir::Tensor& tensor);

// Replaces the key's value, or adds the key.
void SetKey(onnx::TensorProto& tensor, std::string_view key, std::string_view value);

}  // namespace opshift::io
