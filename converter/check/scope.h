// What the nodes of the main graph know of earlier ones, carried from batch to batch. Internal.
#pragma once

#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "onnx/onnx_pb.h"

namespace opshift::check {

// It goes by names alone, as libonnx does, so a wrong link in the IR cannot hide a fault.
class Scope {
 public:
  // `frame` is the main graph without its nodes, and must outlive this.
  Scope(const onnx::GraphProto& frame, size_t node_count);

  // Starts a batch. Returns the names that it mentions and that were defined before it.
  std::vector<std::string_view> Enter(const onnx::GraphProto& batch);
  // Adds to the batch the types and constant values of the names that it mentions.
  void Introduce(onnx::GraphProto& batch) const;
  // Keeps the types and constants of the batch, after inference, for later ones.
  void Learn(const onnx::GraphProto& batch);

  bool Defines(std::string_view name) const;

 private:
  static constexpr int kNever = -1;

  struct Entry {
    std::string_view type;  // Serialised, which takes a tenth of the room.
    const onnx::TensorProto* initializer = nullptr;
    const onnx::NodeProto* constant = nullptr;
    int defined_in = kNever;  // The frame is batch 0.
    int mentioned_in = kNever;
  };
  using Entries = absl::flat_hash_map<std::string_view, Entry>;

  void Mention(Entries::iterator entry);
  void MentionUses(const onnx::NodeProto& node);
  void MentionAll(const onnx::GraphProto& subgraph);
  std::string_view Keep(std::string_view name);
  std::string_view Keep(const onnx::TypeProto& type);

  google::protobuf::Arena arena_;
  Entries entries_;
  int batch_ = 0;
  std::vector<std::pair<std::string_view, Entry>> mentioned_;
};

}  // namespace opshift::check
