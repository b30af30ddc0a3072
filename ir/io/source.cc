#include "ir/io/source.h"

#include "absl/strings/str_cat.h"
#include "ir/io/sniff.h"
#include "ir/io/tensor_data.h"
#include "ir/io/text_format.h"
#include "ir/io/transfer.h"
#include "ir/io/wire_format.h"
#include "ir/io/wire_reader.h"
#include "ir/serde.h"
#include "ir/status_macros.h"
#include "ir/visit.h"

namespace opshift::io {
namespace {

absl::StatusOr<std::optional<std::string_view>> SniffData(FileSystem& files, const LocatedFile& data) {
  ASSIGN_OR_RETURN(const std::unique_ptr<File> file, OpenFound(files, data));
  return Sniff(*file, data.info.size);
}

}  // namespace

absl::StatusOr<std::unique_ptr<Source>> Source::Open(FileSystem& files, const Path& path) {
  ASSIGN_OR_RETURN(FoundFile model, FindRegularFile(files, path));
  ASSIGN_OR_RETURN(std::unique_ptr<Source> source, InFolder(files, FolderOf(path)));
  ASSIGN_OR_RETURN(source->model_file_, OpenFound(files, model));
  source->path_ = path;
  source->model_ = std::move(model);
  return source;
}

absl::StatusOr<std::unique_ptr<Source>> Source::InFolder(FileSystem& files, const Path& folder) {
  ASSIGN_OR_RETURN(Path real, files.RealPath(folder));
  return std::unique_ptr<Source>(new Source(files, std::move(real)));
}

absl::StatusOr<ir::Model> Source::ReadModel() const {
  absl::StatusOr<onnx::ModelProto> proto = Parse();
  if (proto.ok() && !proto->has_graph()) {
    proto = absl::InvalidArgumentError("it has no graph: it is cut short or not an ONNX model");
  }
  if (proto.ok()) return ir::FromProto(*std::move(proto));
  return absl::Status(proto.status().code(),
                      absl::StrCat("cannot load '", path_.native(), "': ", proto.status().message()));
}

absl::StatusOr<onnx::ModelProto> Source::Parse() const {
  const int64_t size = model_.info.size;
  ASSIGN_OR_RETURN(const std::optional<std::string_view> other, Sniff(*model_file_, size));
  if (other) return absl::InvalidArgumentError(absl::StrCat("it is ", *other));
  const std::optional<TextFormat> format = TextFormatOf(path_);
  if (!format) {
    absl::StatusOr<onnx::ModelProto> proto = ReadWire(*model_file_, size);
    if (proto.ok() || StartsLikeModel(*model_file_) || !StartsLikeText(*model_file_)) return proto;
    return absl::InvalidArgumentError("it is text; give it the extension of its format: .onnxtxt, .textproto or .json");
  }
  if (size > kMaxMessageBytes) return absl::ResourceExhaustedError("a text model cannot be larger than 2 GiB");
  ASSIGN_OR_RETURN(std::string text, ReadRange(*model_file_, {0, size}));
  absl::StatusOr<onnx::ModelProto> proto = ParseText(std::move(text), *format);
  if (proto.ok() || !StartsLikeModel(*model_file_)) return proto;
  return absl::InvalidArgumentError("it is a binary model; give it the extension .onnx");
}

void Source::LocateData(const ir::Model& model, bool allow_outside) {
  Locator locator(files_, folder_, model_file_ ? model_.real_path.parent_path() : folder_, allow_outside);
  ir::ForEachTensor(model, [&](const ir::Tensor& tensor, const ir::TensorPlace&) {
    if (tensor.storage() != ir::Tensor::Storage::kExternal) return;
    const absl::StatusOr<Reference> reference = ParseReference(tensor);
    if (!reference.ok() || locations_.contains(reference->location)) return;
    locations_.emplace(reference->location, AddDataFile(locator, reference->location));
  });
}

absl::StatusOr<size_t> Source::AddDataFile(Locator& locator, std::string_view location) {
  ASSIGN_OR_RETURN(LocatedFile file, locator.Locate(location));
  // Small tensors fit inside a pointer, so no range would give it away.
  if (MayBeLfsPointer(file.info.size)) {
    ASSIGN_OR_RETURN(const std::optional<std::string_view> kind, SniffData(files_, file));
    if (kind == kLfsPointer) return absl::DataLossError(absl::StrCat("its data file '", location, "' is ", *kind));
  }
  data_files_.push_back(std::move(file));
  return data_files_.size() - 1;
}

absl::StatusOr<ExternalBytes> Source::Find(const ir::Tensor& tensor) const {
  absl::StatusOr<ExternalBytes> found = FindUnnamed(tensor);
  return found.ok() ? found : AboutTensor(tensor, found.status());
}

absl::StatusOr<ExternalBytes> Source::FindUnnamed(const ir::Tensor& tensor) const {
  ASSIGN_OR_RETURN(const Reference reference, ParseReference(tensor));
  const auto known = locations_.find(reference.location);
  if (known == locations_.end()) return absl::InternalError("its location was not in the source model");
  ASSIGN_OR_RETURN(const size_t index, known->second);
  const LocatedFile& file = data_files_[index];
  if (reference.range.end() <= file.info.size) return ExternalBytes{reference, &file};
  ASSIGN_OR_RETURN(const std::optional<std::string_view> kind, SniffData(files_, file));
  return absl::DataLossError(absl::StrCat("it ends at byte ", reference.range.end(), ", but its data file '",
                                          reference.location, "' has ", file.info.size, " bytes: that file is ",
                                          kind.value_or("cut short")));
}

absl::Status Source::CheckReferences(const ir::Model& model) const {
  absl::Status first;
  int64_t count = 0;
  ir::ForEachTensor(model, [&](const ir::Tensor& tensor, const ir::TensorPlace& place) {
    if (tensor.storage() != ir::Tensor::Storage::kExternal) return;
    const absl::Status status = Find(tensor).status();
    if (status.ok() || count++ > 0) return;
    first = status;
    if (tensor.name().empty() && place.node && place.node->output(0)) {
      first = absl::Status(status.code(), absl::StrCat(place.node->op_type(), " node '", place.node->output(0)->name(),
                                                       "': ", status.message()));
    }
  });
  if (first.ok()) return first;
  return absl::Status(first.code(),
                      absl::StrCat(model_file_ ? absl::StrCat("in '", path_.native(), "', ") : "", first.message(),
                                   count > 1 ? absl::StrCat(" (and ", count - 1, " more tensors)") : ""));
}

absl::StatusOr<onnx::TensorProto> Source::Read(const ir::Tensor& tensor) const {
  if (tensor.storage() == ir::Tensor::Storage::kMemory) return tensor.proto();
  if (tensor.storage() == ir::Tensor::Storage::kExternal) {
    ASSIGN_OR_RETURN(const ExternalBytes bytes, Find(tensor));
    ASSIGN_OR_RETURN(const std::unique_ptr<File> file, OpenFound(files_, *bytes.file));
    onnx::TensorProto proto = WithoutStorage(tensor.proto());
    RETURN_IF_ERROR(AppendRange(*file, bytes.reference.range, *proto.mutable_raw_data()));
    return proto;
  }
  const ir::SourceRange& range = *tensor.source_range();
  if (range.length > kMaxMessageBytes) {
    return AboutTensor(tensor, absl::FailedPreconditionError("it is larger than 2 GiB, which no message can hold"));
  }
  RETURN_IF_ERROR(CheckUnchanged(*model_file_, model_.info));
  std::string field = DelimitedHeader(range.field, range.length);
  RETURN_IF_ERROR(AppendRange(*model_file_, {range.offset, range.length}, field));
  onnx::TensorProto proto = tensor.proto();
  if (!proto.MergeFromString(field)) return AboutTensor(tensor, absl::DataLossError("its values are malformed"));
  return proto;
}

absl::Status Source::Stream(const ir::Tensor& tensor, absl::FunctionRef<absl::Status(std::string_view)> visit) const {
  if (tensor.storage() == ir::Tensor::Storage::kSourceRange) {
    return ForEachRawChunk(*model_file_, *tensor.source_range(), tensor.type(), visit);
  }
  ASSIGN_OR_RETURN(const ExternalBytes bytes, Find(tensor));
  ASSIGN_OR_RETURN(const std::unique_ptr<File> file, OpenFound(files_, *bytes.file));
  return ForEachChunk(*file, bytes.reference.range, visit);
}

absl::StatusOr<onnx::ModelProto> ToLoadedProto(const ir::Model& model, const ir::TensorReader& reader) {
  onnx::ModelProto proto;
  absl::Status status;
  ir::ToProto(model, proto, [&](const ir::Tensor& tensor, onnx::TensorProto& out) {
    out = tensor.proto();
    if (!tensor.source_range() || !status.ok()) return;
    // The tensor may be external as well, and Read would then fetch the wrong bytes.
    ir::Tensor payload;
    payload.mutable_proto().set_name(tensor.name());
    payload.set_source_range(tensor.source_range());
    absl::StatusOr<onnx::TensorProto> loaded = reader.Read(payload);
    status = loaded.status();
    if (!loaded.ok()) return;
    loaded->clear_name();
    loaded->MergeFrom(out);
    out = *std::move(loaded);
  });
  RETURN_IF_ERROR(status);
  return proto;
}

}  // namespace opshift::io
