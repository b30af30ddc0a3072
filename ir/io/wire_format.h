// The framing of protobuf fields, with 64-bit lengths: protobuf's own streams stop at 2 GiB. Internal.
#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "onnx/onnx_pb.h"

namespace opshift::io {

// The largest message that protobuf parses whatever its shape; the parser keeps 16 bytes of slack.
inline constexpr int64_t kMaxMessageBytes = std::numeric_limits<int32_t>::max() - 16;
// Protobuf's default, and so that of every program that will load the model.
inline constexpr int kMaxMessageDepth = 100;

// kResourceExhausted, naming that limit.
absl::Status NestsTooDeep();
// That protobuf would parse the subgraphs of a message that it has not parsed yet.
absl::Status CheckNesting(const onnx::ModelProto& model);

enum WireType { kVarint = 0, kFixed64 = 1, kDelimited = 2, kStartGroup = 3, kEndGroup = 4, kFixed32 = 5 };

struct FieldHeader {
  static constexpr int kMaxBytes = 15;

  int number = 0;
  WireType type = kVarint;
  int size = 0;         // Of the tag and the length or varint value.
  int64_t payload = 0;  // The bytes that follow those.
};

// Nothing if the bytes do not start with a whole, well-formed header.
std::optional<FieldHeader> ParseFieldHeader(std::string_view bytes);

// The tag and length of a delimited field. A length takes at least `min_length_bytes`.
std::string DelimitedHeader(int number, int64_t length, int min_length_bytes = 1);

// Follows groups through a message's fields. No ONNX field is one, so what they hold is unknown to us.
class GroupDepth {
 public:
  void Pass(const FieldHeader& field) { depth_ += (field.type == kStartGroup) - (field.type == kEndGroup); }
  bool inside() const { return depth_ != 0; }

 private:
  int64_t depth_ = 0;
};

}  // namespace opshift::io
