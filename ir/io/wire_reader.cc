#include "ir/io/wire_reader.h"

#include <algorithm>
#include <optional>
#include <string>

#include "absl/strings/str_cat.h"
#include "ir/io/tensor_data.h"
#include "ir/io/transfer.h"
#include "ir/io/wire_format.h"
#include "ir/status_macros.h"
#include "ir/tensor.h"

namespace opshift::io {
namespace {

using google::protobuf::Descriptor;
using google::protobuf::FieldDescriptor;

absl::Status Malformed(int64_t offset) {
  return absl::InvalidArgumentError(
      absl::StrCat("it is damaged or not an ONNX model: malformed protobuf at byte ", offset));
}

// Whether one more byte could complete the header.
bool EndsInsideHeader(std::string_view head) { return ParseFieldHeader(absl::StrCat(head, "\1")).has_value(); }

// Copies a file's messages, less their large payloads, into a skeleton that protobuf's parser can take.
// Whatever is short or unusual is copied as it is, so that protobuf stays the judge of it.
class SkeletonBuilder {
 public:
  SkeletonBuilder(const File& file, int64_t size, int64_t max_loaded)
      : file_(file), size_(size), max_loaded_(max_loaded) {}

  absl::StatusOr<std::string> Build() && {
    // A file that is no model, or not all of one, is refused before any of it is held in memory.
    RETURN_IF_ERROR(ForEachField({0, size_}, [](const FieldHeader&, int64_t, bool) { return absl::OkStatus(); }));
    RETURN_IF_ERROR(CopyMessage(*onnx::ModelProto::descriptor(), {0, size_}, 0));
    return std::move(skeleton_);
  }

 private:
  static constexpr int64_t kWindowBytes = 16 << 10;
  // Every length in the skeleton fits, so one can be filled in after its message is copied.
  static constexpr int kLengthBytes = 5;

  absl::Status CopyMessage(const Descriptor& type, ByteRange range, int depth) {
    if (depth > kMaxMessageDepth) return NestsTooDeep();
    if (&type == onnx::TensorProto::descriptor()) return CopyTensor(range);
    if (&type == onnx::AttributeProto::descriptor() || &type == onnx::SparseTensorProto::descriptor()) {
      ASSIGN_OR_RETURN(const bool merges, MergesTensors(type, range));
      if (merges) return Copy(range);
    }
    return ForEachField(range, [&](const FieldHeader& field, int64_t at, bool known) {
      const FieldDescriptor* declared = known && field.type == kDelimited && field.payload > max_loaded_
                                            ? type.FindFieldByNumber(field.number)
                                            : nullptr;
      if (!declared || !declared->message_type()) return Copy({at, field.size + field.payload});
      const size_t header_at = skeleton_.size();
      skeleton_ += DelimitedHeader(field.number, 0, kLengthBytes);
      const size_t body_at = skeleton_.size();
      RETURN_IF_ERROR(CopyMessage(*declared->message_type(), {at + field.size, field.payload}, depth + 1));
      skeleton_.replace(header_at, body_at - header_at,
                        DelimitedHeader(field.number, static_cast<int64_t>(skeleton_.size() - body_at), kLengthBytes));
      return absl::OkStatus();
    });
  }

  // Protobuf merges a singular message that occurs twice, which a range of the file cannot stand for.
  absl::StatusOr<bool> MergesTensors(const Descriptor& type, ByteRange range) {
    uint64_t seen = 0;
    bool merges = false;
    RETURN_IF_ERROR(ForEachField(range, [&](const FieldHeader& field, int64_t, bool) {
      const FieldDescriptor* declared = field.type == kDelimited ? type.FindFieldByNumber(field.number) : nullptr;
      if (declared && declared->message_type() && !declared->is_repeated()) {
        merges |= (seen >> declared->index()) & 1;
        seen |= uint64_t{1} << declared->index();
      }
      return absl::OkStatus();
    }));
    return merges;
  }

  absl::Status CopyTensor(ByteRange range) {
    int data_fields = 0;
    int64_t header_at = 0;
    std::optional<ir::SourceRange> payload;
    RETURN_IF_ERROR(ForEachField(range, [&](const FieldHeader& field, int64_t at, bool known) {
      if (!known || !IsDataField(field.number)) return absl::OkStatus();
      ++data_fields;
      if (field.type == kDelimited && field.payload > max_loaded_ &&
          field.number != onnx::TensorProto::kStringDataFieldNumber) {
        header_at = at;
        payload = {.field = field.number, .offset = at + field.size, .length = field.payload};
      }
      return absl::OkStatus();
    }));
    if (data_fields != 1 || !payload) return Copy(range);

    ASSIGN_OR_RETURN(const std::optional<int64_t> entries, CountEntries(file_, *payload));
    if (!entries) return Malformed(payload->offset);
    const int64_t payload_end = payload->offset + payload->length;
    RETURN_IF_ERROR(Copy({range.offset, header_at - range.offset}));
    RETURN_IF_ERROR(Copy({payload_end, range.end() - payload_end}));
    onnx::TensorProto mark;
    ir::MarkSourceRange(mark, *payload);
    skeleton_ += mark.SerializeAsString();
    return absl::OkStatus();
  }

  // Calls visit(header, offset, whether the field is outside any group).
  template <typename Visitor>
  absl::Status ForEachField(ByteRange range, Visitor visit) {
    GroupDepth groups;
    for (int64_t at = range.offset; at < range.end();) {
      const int64_t left = range.end() - at;
      ASSIGN_OR_RETURN(const std::string_view head, Peek({at, std::min<int64_t>(left, FieldHeader::kMaxBytes)}));
      const std::optional<FieldHeader> field = ParseFieldHeader(head);
      if (!field) return range.offset == 0 && at > 0 && EndsInsideHeader(head) ? CutShort("") : Malformed(at);
      if (field->payload > left - field->size) return Overrun(*field, at, range);
      RETURN_IF_ERROR(visit(*field, at, !groups.inside()));
      groups.Pass(*field);
      at += field->size + field->payload;
    }
    return groups.inside() ? Malformed(range.end()) : absl::OkStatus();
  }

  absl::Status Overrun(const FieldHeader& field, int64_t at, ByteRange message) const {
    const FieldDescriptor* declared = onnx::ModelProto::descriptor()->FindFieldByNumber(field.number);
    if (message.offset != 0 || at == 0 || !declared || field.type != kDelimited) return Malformed(at);
    return CutShort(absl::StrCat(", but its ", declared->name(), " runs to byte ", at + field.size + field.payload));
  }

  absl::Status CutShort(std::string_view detail) const {
    return absl::DataLossError(
        absl::StrCat("it is cut short: it has ", size_, " bytes", detail, "; download or copy it again"));
  }

  absl::Status Copy(ByteRange range) {
    if (range.length > kMaxMessageBytes - std::ssize(skeleton_)) {
      return absl::ResourceExhaustedError("it holds more than 2 GiB besides its weights, which protobuf cannot parse");
    }
    if (range.length > kWindowBytes) return AppendRange(file_, range, skeleton_);
    ASSIGN_OR_RETURN(const std::string_view bytes, Peek(range));
    skeleton_ += bytes;
    return absl::OkStatus();
  }

  // At most kWindowBytes, valid until the next call.
  absl::StatusOr<std::string_view> Peek(ByteRange range) {
    if (range.offset < window_at_ || range.end() > window_at_ + std::ssize(window_)) {
      window_.clear();
      window_at_ = range.offset;
      RETURN_IF_ERROR(AppendRange(file_, {window_at_, std::min(kWindowBytes, size_ - window_at_)}, window_));
    }
    return std::string_view(window_).substr(range.offset - window_at_, range.length);
  }

  const File& file_;
  const int64_t size_;
  const int64_t max_loaded_;
  std::string skeleton_;
  std::string window_;
  int64_t window_at_ = 0;
};

}  // namespace

absl::StatusOr<onnx::ModelProto> ReadWire(const File& file, int64_t size, int64_t max_loaded) {
  ASSIGN_OR_RETURN(const std::string skeleton, SkeletonBuilder(file, size, max_loaded).Build());
  onnx::ModelProto model;
  if (model.ParseFromString(skeleton)) return model;
  // Protobuf gives no reason. A walk into every message, however short, usually finds one.
  RETURN_IF_ERROR(SkeletonBuilder(file, size, -1).Build().status());
  return absl::InvalidArgumentError("it is damaged or not an ONNX model: protobuf cannot parse it");
}

}  // namespace opshift::io
