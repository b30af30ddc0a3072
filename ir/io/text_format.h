// Models as ONNX text, protobuf text and JSON. Internal.
#pragma once

#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "ir/io/file_system.h"
#include "onnx/onnx_pb.h"

namespace opshift::io {

enum class TextFormat { kOnnxText, kTextProto, kJson };

// By the extensions that onnx uses. Any other name is a binary model.
std::optional<TextFormat> TextFormatOf(const Path& path);

// Messages do not name the file.
absl::StatusOr<onnx::ModelProto> ParseText(std::string text, TextFormat format);

// Reads its own text back, and refuses with kFailedPrecondition if that is not the same model.
absl::StatusOr<std::string> PrintText(const onnx::ModelProto& model, TextFormat format);

}  // namespace opshift::io
