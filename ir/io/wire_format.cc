#include "ir/io/wire_format.h"

#include <algorithm>

#include "absl/strings/str_cat.h"

namespace opshift::io {
namespace {

std::optional<uint64_t> TakeVarint(std::string_view bytes, int& at, int max_bytes) {
  uint64_t value = 0;
  for (int i = 0; i < max_bytes && at < std::ssize(bytes); ++i) {
    const auto byte = static_cast<uint8_t>(bytes[at++]);
    value |= uint64_t{byte & 0x7Fu} << (7 * i);
    if (byte < 0x80) return value;
  }
  return std::nullopt;
}

void AppendVarint(uint64_t value, int min_bytes, std::string& out) {
  for (; value >= 0x80 || min_bytes > 1; value >>= 7, --min_bytes) out.push_back(static_cast<char>(value | 0x80));
  out.push_back(static_cast<char>(value));
}

// How deep graphs nest in these nodes' attributes; counting stops past `limit`.
int SubgraphDepth(const google::protobuf::RepeatedPtrField<onnx::NodeProto>& nodes, int limit);

int SubgraphDepth(const onnx::AttributeProto& attribute, int limit) {
  int depth = 0;
  const auto enter = [&](const onnx::GraphProto& graph) {
    depth = std::max(depth, 1 + (limit > 0 ? SubgraphDepth(graph.node(), limit - 1) : 0));
  };
  if (attribute.has_g()) enter(attribute.g());
  for (const onnx::GraphProto& graph : attribute.graphs()) enter(graph);
  return depth;
}

int SubgraphDepth(const google::protobuf::RepeatedPtrField<onnx::NodeProto>& nodes, int limit) {
  int depth = 0;
  for (const onnx::NodeProto& node : nodes) {
    for (const onnx::AttributeProto& attribute : node.attribute())
      depth = std::max(depth, SubgraphDepth(attribute, limit));
  }
  return depth;
}

}  // namespace

absl::Status NestsTooDeep() {
  return absl::ResourceExhaustedError(absl::StrCat("its messages nest more than ", kMaxMessageDepth,
                                                   " deep (about 32 subgraphs), which protobuf does not load"));
}

absl::Status CheckNesting(const onnx::ModelProto& model) {
  // Each subgraph takes three messages. Near the limit, the types and tensors in the innermost one decide.
  constexpr int kLimit = kMaxMessageDepth / 3, kNearLimit = kLimit / 2;
  int depth = SubgraphDepth(model.graph().node(), kLimit);
  for (const onnx::FunctionProto& function : model.functions()) {
    depth = std::max(depth, SubgraphDepth(function.node(), kLimit));
    for (const onnx::AttributeProto& value : function.attribute_proto())
      depth = std::max(depth, SubgraphDepth(value, kLimit));
  }
  for (const onnx::TrainingInfoProto& info : model.training_info()) {
    depth = std::max(
        {depth, SubgraphDepth(info.initialization().node(), kLimit), SubgraphDepth(info.algorithm().node(), kLimit)});
  }
  if (depth > kLimit) return NestsTooDeep();
  if (depth < kNearLimit || model.ByteSizeLong() > kMaxMessageBytes) return absl::OkStatus();
  return onnx::ModelProto().ParseFromString(model.SerializeAsString()) ? absl::OkStatus() : NestsTooDeep();
}

std::optional<FieldHeader> ParseFieldHeader(std::string_view bytes) {
  FieldHeader field;
  const auto tag = static_cast<uint32_t>(TakeVarint(bytes, field.size, 5).value_or(0));
  if (tag >> 3 == 0 || (tag & 7) > kFixed32) return std::nullopt;
  field.number = static_cast<int>(tag >> 3);
  field.type = static_cast<WireType>(tag & 7);
  if (field.type == kVarint && !TakeVarint(bytes, field.size, 10)) return std::nullopt;
  if (field.type == kFixed32) field.payload = 4;
  if (field.type == kFixed64) field.payload = 8;
  if (field.type == kDelimited) {
    const int start = field.size;
    const std::optional<uint64_t> length = TakeVarint(bytes, field.size, 8);
    // Like protobuf, take no length that is padded past five bytes.
    if (!length || (field.size - start > 5 && *length >> 35 == 0)) return std::nullopt;
    field.payload = static_cast<int64_t>(*length);
  }
  return field;
}

std::string DelimitedHeader(int number, int64_t length, int min_length_bytes) {
  std::string header;
  AppendVarint(static_cast<uint64_t>(number) << 3 | kDelimited, 1, header);
  AppendVarint(length, min_length_bytes, header);
  return header;
}

}  // namespace opshift::io
