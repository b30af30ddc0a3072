// libonnx's parser and printer, with their gaps closed. Internal.
#pragma once

#include <string>

#include "absl/status/statusor.h"
#include "onnx/onnx_pb.h"

namespace opshift::io {

// kInvalidArgument holds the parser's complaint.
absl::Status ParseOnnxText(const std::string& text, onnx::ModelProto& model);

// What the syntax cannot spell is left out without a word, so read the text back to be sure.
absl::StatusOr<std::string> PrintOnnxText(onnx::ModelProto model);

// Evens out what the syntax spells in one way only, and what means the same to every consumer: the field that
// holds a tensor's values, and an empty string or zero against none.
void CanonicalizeForOnnxText(onnx::ModelProto& model);

}  // namespace opshift::io
