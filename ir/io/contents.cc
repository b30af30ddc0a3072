#include "ir/io/contents.h"

#include "absl/strings/str_cat.h"
#include "ir/io/tensor_data.h"
#include "ir/io/wire_format.h"
#include "ir/serde.h"
#include "ir/status_macros.h"

namespace opshift::io {
namespace {

constexpr int kBatchNodes = 512;

// Holds one data file open at a time, whatever the limit on open files.
class SourceFiles {
 public:
  explicit SourceFiles(const Source& source) : source_(source) {}

  // Null stands for the model file.
  absl::StatusOr<const File*> Get(const LocatedFile* wanted) {
    read_model_ |= !wanted;
    if (!wanted) return source_.model_file();
    if (wanted != current_) {
      RETURN_IF_ERROR(CheckDataFile());
      ASSIGN_OR_RETURN(file_, OpenFound(source_.files(), *wanted));
      current_ = wanted;
    }
    return file_.get();
  }

  // That nobody wrote to a file while we copied from it.
  absl::Status Finish() const {
    if (read_model_) RETURN_IF_ERROR(CheckUnchanged(*source_.model_file(), source_.model().info));
    return CheckDataFile();
  }

 private:
  absl::Status CheckDataFile() const { return current_ ? CheckUnchanged(*file_, current_->info) : absl::OkStatus(); }

  const Source& source_;
  const LocatedFile* current_ = nullptr;
  std::unique_ptr<File> file_;
  bool read_model_ = false;
};

struct StringSink {
  absl::Status Append(std::string_view more) {
    bytes += more;
    return absl::OkStatus();
  }
  absl::Status Append(const File& file, ByteRange range) { return AppendRange(file, range, bytes); }

  std::string bytes;
};

void ExportReference(const ir::Tensor& tensor, const Placement& placement, std::string_view location,
                     onnx::TensorProto& out) {
  if (placement.kind == Placement::kPacked) {
    out.MergeFrom(WithoutStorage(tensor.proto()));
    out.set_data_location(onnx::TensorProto::EXTERNAL);
  } else {
    out.MergeFrom(tensor.proto());
    if (HasData(out)) ClearData(out);
    auto& keys = *out.mutable_external_data();
    keys.erase(std::remove_if(keys.begin(), keys.end(), [](const auto& entry) { return entry.key() == "basepath"; }),
               keys.end());
  }
  SetKey(out, "location", location);
  // A shared reference that loads as it is stays as it is.
  if (placement.kind == Placement::kShared && !placement.needs_length) return;
  SetKey(out, "offset", absl::StrCat(placement.range.offset));
  SetKey(out, "length", absl::StrCat(placement.range.length));
}

absl::Status WriteValues(const Source& source, const ir::Tensor& tensor, SourceFiles& files, FileWriter& out) {
  if (tensor.storage() == ir::Tensor::Storage::kMemory) return out.Append(RawBytes(tensor.proto()));
  if (tensor.storage() == ir::Tensor::Storage::kExternal) {
    ASSIGN_OR_RETURN(const ExternalBytes bytes, source.Find(tensor));
    ASSIGN_OR_RETURN(const File* file, files.Get(bytes.file));
    return out.Append(*file, bytes.reference.range);
  }
  const ir::SourceRange& range = *tensor.source_range();
  ASSIGN_OR_RETURN(const File* file, files.Get(nullptr));
  if (IsRaw(range)) return out.Append(*file, {range.offset, range.length});
  return ForEachRawChunk(*file, range, tensor.type(), [&](std::string_view chunk) { return out.Append(chunk); });
}

}  // namespace

ModelContents::ModelContents(const ir::Model& model, const Layout& layout, const std::vector<std::string>& names) {
  const auto splice = [&](onnx::TensorProto& out, int field, const LocatedFile* file, ByteRange range) {
    ir::MarkSourceRange(out, {.field = field, .offset = std::ssize(payloads_), .length = range.length});
    payloads_.push_back({file, range});
  };
  const auto export_tensor = [&](const ir::Tensor& tensor, onnx::TensorProto& out) {
    const auto found = layout.placements.find(&tensor);
    if (found == layout.placements.end()) {
      out.MergeFrom(tensor.proto());
      if (const auto& range = tensor.source_range()) splice(out, range->field, nullptr, {range->offset, range->length});
    } else if (const Placement& placement = found->second; placement.kind == Placement::kInlined) {
      out.MergeFrom(WithoutStorage(tensor.proto()));
      splice(out, onnx::TensorProto::kRawDataFieldNumber, placement.source, placement.range);
    } else {
      ExportReference(tensor, placement,
                      placement.kind == Placement::kShared ? placement.source->location : names[placement.file], out);
    }
  };
  // The main graph's nodes pass through one small message, which spares a copy of them all.
  std::vector<std::string> nodes;
  onnx::ModelProto part;
  for (const ir::Node* node = model.graph->first(); node; part.Clear()) {
    for (int count = 0; node && count < kBatchNodes; node = node->next(), ++count) {
      ir::ToProto(*node, *part.mutable_graph()->add_node(), export_tensor);
    }
    nests_too_deep_ |= !CheckNesting(part).ok();
    size_ += static_cast<int64_t>(part.graph().ByteSizeLong());
    if (size_ <= kMaxMessageBytes) nodes.push_back(part.graph().SerializeAsString());
  }
  ir::FrameToProto(model, part, export_tensor);
  nests_too_deep_ |= !CheckNesting(part).ok();
  size_ += static_cast<int64_t>(part.ByteSizeLong());
  if (size_ <= kMaxMessageBytes) size_ = image_.emplace(std::move(part), std::move(nodes), !payloads_.empty()).size();
}

template <typename Sink>
absl::Status ModelContents::Emit(const Source& source, Sink& out) const {
  SourceFiles files(source);
  for (const WireImage::Piece& piece : image_->pieces()) {
    RETURN_IF_ERROR(out.Append(piece.bytes));
    if (!piece.payload) continue;
    const Payload& payload = payloads_[piece.payload->offset];
    ASSIGN_OR_RETURN(const File* file, files.Get(payload.file));
    RETURN_IF_ERROR(out.Append(*file, payload.range));
  }
  return files.Finish();
}

absl::Status ModelContents::Write(const Source& source, FileWriter& out) const { return Emit(source, out); }

absl::StatusOr<std::string> ModelContents::ToText(const Source& source, TextFormat format) const {
  StringSink binary;
  RETURN_IF_ERROR(Emit(source, binary));
  onnx::ModelProto proto;
  if (!proto.ParseFromString(binary.bytes)) return absl::InternalError("protobuf cannot parse the converted model");
  return PrintText(proto, format);
}

absl::Status WriteCopy(const Source& source, const LocatedFile& original, FileWriter& out) {
  SourceFiles files(source);
  ASSIGN_OR_RETURN(const File* file, files.Get(&original));
  RETURN_IF_ERROR(out.CopyWhole(*file, original.info.size));
  return files.Finish();
}

absl::Status WritePacked(const Source& source, const Layout& layout, const PlannedFile& file, FileWriter& out) {
  SourceFiles files(source);
  for (const ir::Tensor* tensor : file.packed) {
    RETURN_IF_ERROR(out.PadTo(layout.placements.at(tensor).range.offset));
    RETURN_IF_ERROR(WriteValues(source, *tensor, files, out));
  }
  return files.Finish();
}

}  // namespace opshift::io
