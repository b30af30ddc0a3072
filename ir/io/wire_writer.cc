#include "ir/io/wire_writer.h"

#include <memory>
#include <utility>

#include "ir/io/wire_format.h"

namespace opshift::io {
namespace {

// A message shorter than a mark holds none, which spares us most nodes.
int64_t MarkBytes() {
  static const int64_t bytes = [] {
    onnx::TensorProto mark;
    ir::MarkSourceRange(mark, {});
    return static_cast<int64_t>(mark.ByteSizeLong());
  }();
  return bytes;
}

// Where protobuf would put the field in `bytes`, which serialise `message`. It writes the fields that it knows in
// the order of their numbers, and then the others.
template <typename Message>
size_t PlaceOf(int number, Message& message, std::string_view bytes) {
  message.mutable_unknown_fields()->Clear();
  bytes = bytes.substr(0, message.ByteSizeLong());
  size_t at = 0;
  while (const std::optional<FieldHeader> field = ParseFieldHeader(bytes.substr(at))) {
    if (field->number > number) break;
    at += field->size + field->payload;
  }
  return at;
}

}  // namespace

WireImage::WireImage(onnx::ModelProto model, std::vector<std::string> nodes, bool has_marks) : has_marks_(has_marks) {
  const std::unique_ptr<onnx::GraphProto> graph(model.release_graph());
  const std::string_view rest = Keep(model.SerializeAsString());
  const size_t place = PlaceOf(onnx::ModelProto::kGraphFieldNumber, model, rest);
  AddFields(*onnx::ModelProto::descriptor(), rest.substr(0, place));
  if (graph) {
    const size_t header = pieces_.size();
    const int64_t size_before = size_;
    pieces_.emplace_back();
    nodes.push_back(graph->SerializeAsString());
    for (std::string& part : nodes) AddFields(*onnx::GraphProto::descriptor(), Keep(std::move(part)));
    pieces_[header].bytes = Keep(DelimitedHeader(onnx::ModelProto::kGraphFieldNumber, size_ - size_before));
    size_ += std::ssize(pieces_[header].bytes);
  }
  AddFields(*onnx::ModelProto::descriptor(), rest.substr(place));
}

void WireImage::AddFields(const google::protobuf::Descriptor& type, std::string_view bytes) {
  if (!has_marks_ || !AddMessage(type, bytes)) Add(bytes);
}

bool WireImage::AddMessage(const google::protobuf::Descriptor& type, std::string_view bytes) {
  if (&type == onnx::TensorProto::descriptor()) return AddTensor(bytes);
  size_t added = 0, at = 0;
  GroupDepth groups;
  while (const std::optional<FieldHeader> field = ParseFieldHeader(bytes.substr(at))) {
    const size_t start = std::exchange(at, at + field->size + field->payload);
    groups.Pass(*field);
    if (groups.inside() || field->type != kDelimited || field->payload < MarkBytes()) continue;
    const google::protobuf::FieldDescriptor* declared = type.FindFieldByNumber(field->number);
    if (!declared || !declared->message_type()) continue;

    // Two pieces wait for what precedes the field and for its new header.
    const size_t waiting = pieces_.size();
    const int64_t size_before = size_;
    pieces_.resize(waiting + 2);
    if (!AddMessage(*declared->message_type(), bytes.substr(start + field->size, field->payload))) {
      pieces_.resize(waiting);
      continue;
    }
    pieces_[waiting].bytes = bytes.substr(added, start - added);
    pieces_[waiting + 1].bytes = Keep(DelimitedHeader(field->number, size_ - size_before));
    size_ += std::ssize(pieces_[waiting].bytes) + std::ssize(pieces_[waiting + 1].bytes);
    added = at;
  }
  if (added > 0) Add(bytes.substr(added));
  return added > 0;
}

bool WireImage::AddTensor(std::string_view bytes) {
  onnx::TensorProto tensor;
  if (!tensor.ParseFromString(bytes)) return false;
  const std::optional<ir::SourceRange> payload = ir::TakeSourceRange(tensor);
  if (!payload) return false;
  const std::string_view rest = Keep(tensor.SerializeAsString());
  const size_t place = PlaceOf(payload->field, tensor, rest);
  Add(rest.substr(0, place));
  Add(Keep(DelimitedHeader(payload->field, payload->length)), payload);
  Add(rest.substr(place));
  return true;
}

void WireImage::Add(std::string_view bytes, std::optional<ir::SourceRange> payload) {
  pieces_.push_back({bytes, payload});
  size_ += std::ssize(bytes) + (payload ? payload->length : 0);
}

}  // namespace opshift::io
