// Serialises a model and leaves gaps for the payloads that are still on disk. Internal.
#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "ir/tensor.h"
#include "onnx/onnx_pb.h"

namespace opshift::io {

// The bytes that protobuf would write if every marked tensor held its payload.
class WireImage {
 public:
  struct Piece {
    std::string_view bytes;
    // Follows the bytes. Its offset is whatever the caller marked the tensor with.
    std::optional<ir::SourceRange> payload;
  };

  // `nodes` are serialised graphs that hold only nodes; they go before those of the model's graph. The whole must
  // be within kMaxMessageBytes. Without `has_marks` no time goes into looking for any.
  WireImage(onnx::ModelProto model, std::vector<std::string> nodes, bool has_marks);
  WireImage(const WireImage&) = delete;
  WireImage& operator=(const WireImage&) = delete;

  const std::vector<Piece>& pieces() const { return pieces_; }
  int64_t size() const { return size_; }

 private:
  // Some whole fields of a message.
  void AddFields(const google::protobuf::Descriptor& type, std::string_view bytes);
  // These add nothing and return false for a message without marks.
  bool AddMessage(const google::protobuf::Descriptor& type, std::string_view bytes);
  bool AddTensor(std::string_view bytes);
  void Add(std::string_view bytes, std::optional<ir::SourceRange> payload = std::nullopt);
  std::string_view Keep(std::string bytes) { return strings_.emplace_back(std::move(bytes)); }

  const bool has_marks_;
  std::deque<std::string> strings_;
  std::vector<Piece> pieces_;
  int64_t size_ = 0;
};

}  // namespace opshift::io
