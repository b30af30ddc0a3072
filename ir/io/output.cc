#include "ir/io/output.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "ir/io/wire_format.h"
#include "ir/status_macros.h"

namespace opshift::io {
namespace {

absl::Status CannotWrite(const Path& path, std::string_view why) {
  return absl::AbortedError(absl::StrCat("cannot write '", path.native(), "': ", why));
}

std::string StagedCopyName(const LocatedFile& file) {
  return absl::StrCat("copy-", file.info.id.first, "-", file.info.id.second);
}

std::string Bytes(int64_t size) {
  return absl::StrFormat("%d bytes (%.2f GiB)", size, static_cast<double>(size) / (1 << 30));
}

absl::StatusOr<bool> HaveSameBytes(FileSystem& files, const Path& first, const Path& second, Progress& progress) {
  ASSIGN_OR_RETURN(const FoundFile a, FindRegularFile(files, first));
  ASSIGN_OR_RETURN(const FoundFile b, FindRegularFile(files, second));
  if (a.info.size != b.info.size) return false;
  ASSIGN_OR_RETURN(const std::unique_ptr<File> file_a, OpenFound(files, a));
  ASSIGN_OR_RETURN(const std::unique_ptr<File> file_b, OpenFound(files, b));
  constexpr int64_t kStepBytes = 256 << 10;
  for (int64_t at = 0; at < a.info.size; at += kStepBytes) {
    const ByteRange step = {at, std::min(kStepBytes, a.info.size - at)};
    ASSIGN_OR_RETURN(const std::string bytes_a, ReadRange(*file_a, step));
    ASSIGN_OR_RETURN(const std::string bytes_b, ReadRange(*file_b, step));
    if (bytes_a != bytes_b) return false;
    RETURN_IF_ERROR(progress.Advance(0));
  }
  return true;
}

}  // namespace

Output::Output(const Source& source, const Path& path, OutputOptions options)
    : source_(source),
      files_(source.files()),
      path_(path),
      options_(std::move(options)),
      progress_(options_.progress, options_.cancelled),
      folder_(source, path) {}

Output::~Output() {
  Abandon();
  if (copying_.valid()) copying_.wait();
}

absl::StatusOr<std::unique_ptr<Output>> Output::Open(const Source& source, const Path& path, OutputOptions options) {
  std::unique_ptr<Output> output(new Output(source, path, std::move(options)));
  RETURN_IF_ERROR(output->InspectDestination());
  return output;
}

absl::Status Output::InspectDestination() {
  const absl::StatusOr<FileInfo> entry = files_.Info(path_);
  exists_ = entry.ok();
  durable_ = exists_ || options_.sync;
  if (exists_) {
    // A rename would put a regular file in the place of /dev/null.
    if (absl::IsInvalidArgument(FindRegularFile(files_, path_).status())) {
      return CannotWrite(path_, "it is a folder, a pipe or a device; name a file");
    }
    if (!options_.force) {
      return absl::AlreadyExistsError(absl::StrCat("'", path_.native(), "' already exists; use --force to replace it"));
    }
    const bool is_own_data = std::ranges::any_of(source_.data_files(), [&](const LocatedFile& file) {
      return file.entry == entry->id || file.info.id == entry->id;
    });
    const bool may_be_data =
        !folder_.replaces_input() && path_.extension() != ".onnx" && entry->id != source_.model().info.id;
    if (is_own_data || (may_be_data && folder_.IsNeeded(*entry))) {
      return absl::AlreadyExistsError(
          absl::StrCat("'", path_.native(), "' holds a model's weights, which not even --force replaces"));
    }
    if (entry->kind == FileInfo::kRegular) permissions_ = entry->permissions | 0400;
  } else if (!absl::IsNotFound(entry.status())) {
    return CannotWrite(path_, entry.status().message().substr(entry.status().message().rfind(": ") + 2));
  }
  const absl::StatusOr<Path> folder = files_.RealPath(FolderOf(path_) / ".");
  if (!folder.ok() || !path_.has_filename()) return CannotWrite(path_, "its folder does not exist");
  ChooseMode(*folder);
  return absl::OkStatus();
}

void Output::ChooseMode(const Path& real_folder) {
  LayoutOptions::Mode& mode = options_.layout.mode;
  if (mode != LayoutOptions::kShare) return;
  const auto unportable = std::ranges::find(source_.data_files(), false, &LocatedFile::portable);
  if (real_folder != source_.folder()) {
    mode = LayoutOptions::kCopy;
  } else if (unportable != source_.data_files().end()) {
    mode = LayoutOptions::kCopy;
    summary_.notices.push_back(absl::StrCat("copied the data instead of sharing it: onnx would not load '",
                                            unportable->location,
                                            "', which is a link, lies outside the folder or has '..' in its name"));
  }
}

absl::Status Output::OpenStaging() {
  if (staging_) return absl::OkStatus();
  ASSIGN_OR_RETURN(staging_, Staging::Create(files_, path_, permissions_));
  return absl::OkStatus();
}

absl::Status Output::StartCopying() {
  if (options_.dry_run || options_.layout.mode != LayoutOptions::kCopy || source_.data_files().empty()) {
    return absl::OkStatus();
  }
  RETURN_IF_ERROR(OpenStaging());
  std::vector<const LocatedFile*> originals;
  for (const LocatedFile& file : source_.data_files()) {
    if (!copied_.insert(file.info.id).second) continue;
    originals.push_back(&file);
    progress_.Expect(file.info.size);
  }
  copying_ = std::async([this, originals = std::move(originals)] {
    for (const LocatedFile* file : originals) RETURN_IF_ERROR(StageCopy(*file));
    return absl::OkStatus();
  });
  return absl::OkStatus();
}

absl::Status Output::StageCopy(const LocatedFile& original) {
  return staging_->Write(StagedCopyName(original), progress_,
                         [&](FileWriter& out) { return WriteCopy(source_, original, out); });
}

absl::Status Output::Plan(const ir::Model& model) {
  ASSIGN_OR_RETURN(layout_, PlanLayout(model, source_, options_.layout));
  for (const LocatedFile* file : layout_.shared) folder_.Protect(*file);
  ASSIGN_OR_RETURN(names_, folder_.ChooseNames(layout_.files.size(), options_.force));
  if (!contents_.emplace(model, layout_, names_).nests_too_deep()) return absl::OkStatus();
  return absl::FailedPreconditionError(absl::StrCat("the result cannot be saved: ", NestsTooDeep().message()));
}

absl::Status Output::PlanWithinLimit(const ir::Model& model) {
  RETURN_IF_ERROR(Plan(model));
  const LayoutOptions::Mode mode = options_.layout.mode;
  if (contents_->size() > kMaxMessageBytes && (mode == LayoutOptions::kShare || mode == LayoutOptions::kCopy)) {
    summary_.notices.push_back(absl::StrCat("moved the weights to a data file: the model file would have had ",
                                            Bytes(contents_->size()), ", and protobuf loads less than 2 GiB"));
    summary_.spilled = options_.layout.spill = true;
    RETURN_IF_ERROR(Plan(model));
  }
  if (contents_->size() <= kMaxMessageBytes) return absl::OkStatus();
  return absl::FailedPreconditionError(
      absl::StrCat("the model file would have ", Bytes(contents_->size()), ", and protobuf loads less than 2 GiB; use ",
                   mode == LayoutOptions::kInline ? "--external-data repack" : "a lower --size-threshold"));
}

absl::Status Output::Stage(const ir::Model& model) {
  RETURN_IF_ERROR(PlanWithinLimit(model));
  if (options_.dry_run) {
    const std::optional<TextFormat> format = TextFormatOf(path_);
    return format ? contents_->ToText(source_, *format).status() : absl::OkStatus();
  }
  for (const PlannedFile& file : layout_.files) {
    if (!file.copy_of || !copied_.contains(file.copy_of->info.id)) progress_.Expect(file.size);
  }
  RETURN_IF_ERROR(OpenStaging());
  edition_.model = {"model", path_.filename(), exists_};
  RETURN_IF_ERROR(StageModel(*contents_, edition_.model.staged));
  contents_.reset();
  RETURN_IF_ERROR(StageData());
  ASSIGN_OR_RETURN(const bool overwrites, OverwritesOtherBytes());
  if (overwrites) RETURN_IF_ERROR(StageBridge(model));
  if (options_.force) stale_ = folder_.StaleFiles(names_);
  durable_ |= !stale_.empty() || std::ranges::any_of(edition_.data, &Move::replaces);
  if (durable_) RETURN_IF_ERROR(staging_->Sync(edition_));
  return bridge_ ? staging_->Sync(*bridge_) : absl::OkStatus();
}

absl::Status Output::StageModel(const ModelContents& contents, const std::string& staged) {
  if (const std::optional<TextFormat> format = TextFormatOf(path_)) {
    ASSIGN_OR_RETURN(const std::string text, contents.ToText(source_, *format));
    progress_.Expect(std::ssize(text));
    return staging_->Write(staged, progress_, [&](FileWriter& out) { return out.Append(text); });
  }
  progress_.Expect(contents.size());
  return staging_->Write(staged, progress_, [&](FileWriter& out) { return contents.Write(source_, out); });
}

absl::Status Output::StageData() {
  if (copying_.valid()) RETURN_IF_ERROR(copying_.get());
  for (size_t i = 0; i < layout_.files.size(); ++i) {
    const PlannedFile& file = layout_.files[i];
    const std::string staged = file.copy_of ? StagedCopyName(*file.copy_of) : absl::StrCat("packed-", i);
    if (!file.copy_of) {
      RETURN_IF_ERROR(staging_->Write(staged, progress_,
                                      [&](FileWriter& out) { return WritePacked(source_, layout_, file, out); }));
    } else if (!copied_.contains(file.copy_of->info.id)) {
      RETURN_IF_ERROR(StageCopy(*file.copy_of));
    }
    edition_.data.push_back({staged, names_[i], options_.force && files_.Info(FolderOf(path_) / names_[i]).ok()});
  }
  return absl::OkStatus();
}

// Replacing a file with the same bytes, as a second run does, harms no model at any instant.
absl::StatusOr<bool> Output::OverwritesOtherBytes() {
  for (const Move& move : edition_.data) {
    if (!move.replaces) continue;
    const absl::StatusOr<bool> same =
        HaveSameBytes(files_, staging_->PathOf(move.staged), FolderOf(path_) / move.name, progress_);
    if (absl::IsCancelled(same.status())) return same.status();
    if (!same.value_or(false)) return true;
  }
  return false;
}

absl::Status Output::StageBridge(const ir::Model& model) {
  const std::vector<std::string> names = folder_.UnusedNames(names_);
  Edition& bridge = bridge_.emplace(Edition{.model = {"bridge", path_.filename(), exists_}});
  for (const PlannedFile& file : layout_.files) progress_.Expect(file.size);
  for (size_t i = 0; i < names.size(); ++i) {
    const absl::StatusOr<std::unique_ptr<File>> staged = files_.Open(staging_->PathOf(edition_.data[i].staged));
    if (!staged.ok()) return absl::AbortedError(staged.status().message());
    bridge.data.push_back({absl::StrCat("bridge-", i), names[i]});
    RETURN_IF_ERROR(staging_->Write(bridge.data.back().staged, progress_,
                                    [&](FileWriter& out) { return out.CopyWhole(**staged, layout_.files[i].size); }));
  }
  edition_.model.replaces = true;
  const ModelContents contents(model, layout_, names);
  if (contents.size() <= kMaxMessageBytes) return StageModel(contents, bridge.model.staged);
  return absl::FailedPreconditionError("the model file is too near to 2 GiB to be replaced safely; remove it first");
}

absl::Status Output::Publish() {
  const Edition& first = bridge_ ? *bridge_ : edition_;
  RETURN_IF_ERROR(staging_->Publish(first, durable_));
  absl::Status status = durable_ ? files_.Sync(FolderOf(path_)) : absl::OkStatus();
  if (!status.ok() && !exists_) {
    staging_->Withdraw(first);
    return status;
  }
  // The output is now the new model, and the old one is gone: what fails from here on cannot fail the whole.
  if (bridge_) {
    if (status.ok()) status = staging_->Publish(edition_, durable_);
    for (size_t i = 0; i < names_.size(); ++i) {
      (status.ok() ? stale_.emplace_back() : names_[i]) = bridge_->data[i].name;
    }
    if (status.ok()) status = files_.Sync(FolderOf(path_));
  }
  // Old data goes only once the model that replaced its user is surely on disk.
  for (size_t i = 0; i < stale_.size() && status.ok(); ++i) status = files_.Remove(FolderOf(path_) / stale_[i]);
  if (!status.ok()) {
    summary_.warnings.push_back(absl::StrCat(
        "the output is complete, but may not be on disk yet, and old data files may remain: ", status.message()));
  }
  return absl::OkStatus();
}

absl::StatusOr<OutputSummary> Output::Commit() {
  RETURN_IF_ERROR(progress_.Advance(0));
  if (!names_.empty() && names_[0] != folder_.DefaultName(names_.size())) {
    summary_.notices.push_back(
        absl::StrCat("named the data '", names_[0], "', since '", folder_.DefaultName(names_.size()), "' is in use"));
  }
  if (!options_.dry_run) RETURN_IF_ERROR(Publish());
  summary_.mode = options_.layout.mode;
  summary_.inlined_any = std::ranges::any_of(
      layout_.placements, [](const auto& entry) { return entry.second.kind == Placement::kInlined; });
  for (const LocatedFile* file : layout_.shared) {
    summary_.data_files.push_back(file->location);
    summary_.data_bytes += file->info.size;
  }
  for (const PlannedFile& file : layout_.files) summary_.data_bytes += file.size;
  summary_.data_files.insert(summary_.data_files.end(), names_.begin(), names_.end());
  summary_.notices.insert(summary_.notices.end(), layout_.notices.begin(), layout_.notices.end());
  summary_.warnings.insert(summary_.warnings.end(), layout_.warnings.begin(), layout_.warnings.end());
  return std::move(summary_);
}

}  // namespace opshift::io
