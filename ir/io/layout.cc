#include "ir/io/layout.h"

#include <map>
#include <tuple>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "ir/io/needed_values.h"
#include "ir/io/tensor_data.h"
#include "ir/status_macros.h"
#include "ir/visit.h"

namespace opshift::io {
namespace {

bool IsExternal(const ir::Tensor& tensor) { return tensor.storage() == ir::Tensor::Storage::kExternal; }
bool IsAny(const ir::Tensor&) { return true; }

// One line for all the tensors that something happened to.
class Remarks {
 public:
  void Add(std::string_view what, const ir::Tensor& tensor) {
    Tally& tally = tallies_[what];
    if (tally.count++ == 0) tally.first = tensor.name().empty() ? "unnamed" : absl::StrCat("'", tensor.name(), "'");
  }

  std::vector<std::string> Lines() const {
    std::vector<std::string> lines;
    for (const auto& [what, tally] : tallies_) {
      lines.push_back(absl::StrCat(what, ": ", tally.first,
                                   tally.count > 1 ? absl::StrCat(" and ", tally.count - 1, " more") : ""));
    }
    return lines;
  }

 private:
  struct Tally {
    int64_t count = 0;
    std::string first;
  };

  std::map<std::string_view, Tally> tallies_;
};

class Planner {
 public:
  Planner(const ir::Model& model, const Source& source, const LayoutOptions& options)
      : source_(source), options_(options), packs_(options.mode == LayoutOptions::kRepack || options.spill) {
    if (options.mode != LayoutOptions::kInline && (packs_ || !source.data_files().empty())) {
      read_by_inference_ = TensorsThatInferenceReads(model, packs_ ? IsAny : IsExternal);
    }
  }

  absl::Status Place(const ir::Tensor& tensor, const ir::TensorPlace& place) {
    if (IsExternal(tensor)) return PlaceExternal(tensor, place);
    const int64_t size = tensor.byte_size().value_or(0);
    if (!packs_ || tensor.proto().has_segment() || !BelongsInFile(tensor, place, size)) return absl::OkStatus();
    RETURN_IF_ERROR(CheckInlineSize(tensor, source_.model_file()));
    layout_.placements.emplace(&tensor, Pack(tensor, size));
    return absl::OkStatus();
  }

  Layout Finish() && {
    layout_.notices = notices_.Lines();
    layout_.warnings = warnings_.Lines();
    return std::move(layout_);
  }

 private:
  bool MustBeInline(const ir::Tensor& tensor, const ir::TensorPlace& place) const {
    // onnxruntime reads the tables of ai.onnx.ml operators without knowing the model's folder.
    return place.part == ir::TensorPlace::kSparseIndices || read_by_inference_.contains(&tensor) ||
           (place.node && place.node->domain() == "ai.onnx.ml");
  }

  bool BelongsInFile(const ir::Tensor& tensor, const ir::TensorPlace& place, int64_t size) const {
    return size > options_.size_threshold && !MustBeInline(tensor, place);
  }

  absl::Status PlaceExternal(const ir::Tensor& tensor, const ir::TensorPlace& place) {
    ASSIGN_OR_RETURN(const ExternalBytes bytes, source_.Find(tensor));
    const ByteRange range = bytes.reference.range;
    Placement placement = {.kind = Placement::kInlined, .source = bytes.file, .range = range};
    if (options_.mode == LayoutOptions::kRepack && BelongsInFile(tensor, place, range.length)) {
      const auto [packed, is_new] = packed_ranges_.try_emplace({bytes.file->info.id, range.offset, range.length});
      if (is_new) packed->second = Pack(tensor, range.length);
      placement = packed->second;
    } else if (options_.mode == LayoutOptions::kShare || options_.mode == LayoutOptions::kCopy) {
      // onnxruntime fails on an empty tensor at the end of a file, and aborts if the file is empty too.
      if (MustBeInline(tensor, place) || range.length == 0) {
        notices_.Add("moved into the model file, where shape inference and runtimes need them", tensor);
      } else {
        placement = KeepFile(bytes);
      }
    }
    RemarkOnKeys(tensor, bytes, placement);
    layout_.placements.emplace(&tensor, placement);
    return absl::OkStatus();
  }

  Placement KeepFile(const ExternalBytes& bytes) {
    const LocatedFile& file = *bytes.file;
    const bool shares = options_.mode == LayoutOptions::kShare;
    const auto [kept, is_new] = kept_files_.try_emplace(file.info.id, layout_.files.size());
    if (is_new && shares) layout_.shared.push_back(&file);
    if (is_new && !shares) layout_.files.push_back({.copy_of = &file, .size = file.info.size});
    return {.kind = shares ? Placement::kShared : Placement::kCopied,
            .source = &file,
            .range = bytes.reference.range,
            .file = kept->second,
            .needs_length = !bytes.reference.states_length};
  }

  Placement Pack(const ir::Tensor& tensor, int64_t size) {
    const int64_t limit = options_.max_shard_size;
    int64_t offset = shard_ ? (layout_.files[*shard_].size + options_.align - 1) / options_.align * options_.align : 0;
    if (!shard_ || (limit > 0 && size > limit - offset)) {
      shard_ = layout_.files.size();
      layout_.files.emplace_back();
      offset = 0;
    }
    if (limit > 0 && size > limit) notices_.Add("larger than a shard may be, so given a file each", tensor);
    layout_.files[*shard_].packed.push_back(&tensor);
    layout_.files[*shard_].size = offset + size;
    return {.kind = Placement::kPacked, .range = {offset, size}, .file = *shard_};
  }

  void RemarkOnKeys(const ir::Tensor& tensor, const ExternalBytes& bytes, Placement& placement) {
    const bool keeps_file = placement.kind == Placement::kShared || placement.kind == Placement::kCopied;
    bool has_length = false, has_file_key = false, has_unknown_key = false, has_base_path = false;
    for (const onnx::StringStringEntryProto& entry : tensor.proto().external_data()) {
      const std::string& key = entry.key();
      if (key == "length") {
        has_length = true;
      } else if (key == "basepath") {
        has_base_path = true;
      } else if (key == "checksum" || key.starts_with("prepacked")) {
        has_file_key = true;
      } else if (key != "location" && key != "offset") {
        has_unknown_key = true;
      }
    }
    if (tensor.source_range() || HasData(tensor.proto())) {
      notices_.Add("dropped inline values that a data file overrides", tensor);
    }
    if (!keeps_file) {
      if (has_file_key || has_unknown_key) {
        notices_.Add("dropped checksum, prepacked or other keys that described the old data file", tensor);
      }
      return;
    }
    if (!has_length && placement.range.end() == bytes.file->info.size) placement.needs_length = false;
    if (placement.needs_length) notices_.Add("added the length that onnx needs to read them right", tensor);
    if (has_base_path) notices_.Add("dropped the basepath key, which onnxruntime rejects", tensor);
    if (has_unknown_key) warnings_.Add("kept unknown external-data keys, which onnxruntime rejects", tensor);
    if (placement.kind == Placement::kShared && bytes.reference.location != bytes.file->location) {
      notices_.Add("turned backslashes in locations into slashes", tensor);
    }
  }

  const Source& source_;
  const LayoutOptions options_;
  const bool packs_;
  absl::flat_hash_set<const ir::Tensor*> read_by_inference_;
  absl::flat_hash_map<FileId, size_t> kept_files_;
  absl::flat_hash_map<std::tuple<FileId, int64_t, int64_t>, Placement> packed_ranges_;
  std::optional<size_t> shard_;
  Layout layout_;
  Remarks notices_, warnings_;
};

}  // namespace

absl::StatusOr<Layout> PlanLayout(const ir::Model& model, const Source& source, const LayoutOptions& options) {
  Planner planner(model, source, options);
  absl::Status status;
  ir::ForEachTensor(model, [&](const ir::Tensor& tensor, const ir::TensorPlace& place) {
    if (status.ok()) status = planner.Place(tensor, place);
  });
  RETURN_IF_ERROR(status);
  return std::move(planner).Finish();
}

}  // namespace opshift::io
