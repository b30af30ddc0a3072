// Writes a model and its data files so that no failure or kill damages what was there. Internal.
#pragma once

#include <cstdint>
#include <functional>
#include <future>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/status/statusor.h"
#include "ir/io/contents.h"
#include "ir/io/layout.h"
#include "ir/io/output_folder.h"
#include "ir/io/source.h"
#include "ir/io/staging.h"

namespace opshift::io {

struct OutputOptions {
  LayoutOptions layout;  // kShare falls back to kCopy where shared files would not load.
  bool force = false;
  bool sync = false;
  bool dry_run = false;
  std::function<void(int64_t, int64_t)> progress;
  std::function<bool()> cancelled;
};

struct OutputSummary {
  LayoutOptions::Mode mode = LayoutOptions::kShare;
  bool spilled = false;
  bool inlined_any = false;
  std::vector<std::string> data_files;
  int64_t data_bytes = 0;
  std::vector<std::string> notices;
  std::vector<std::string> warnings;
};

// Open, Stage, Commit. Until Commit nothing shows in the output's folder, and destruction leaves it as it was.
class Output {
 public:
  static absl::StatusOr<std::unique_ptr<Output>> Open(const Source& source, const Path& path, OutputOptions options);
  ~Output();

  // Copies data files on another thread while the caller works on the graph.
  absl::Status StartCopying();
  // Does all that takes time or space.
  absl::Status Stage(const ir::Model& model);
  // Makes a Stage on another thread return soon.
  void Abandon() { progress_.Stop(); }
  absl::StatusOr<OutputSummary> Commit();

 private:
  Output(const Source& source, const Path& path, OutputOptions options);

  absl::Status InspectDestination();
  void ChooseMode(const Path& real_folder);
  absl::Status Plan(const ir::Model& model);
  absl::Status PlanWithinLimit(const ir::Model& model);
  absl::Status OpenStaging();
  absl::Status StageCopy(const LocatedFile& original);
  absl::Status StageData();
  absl::Status StageModel(const ModelContents& contents, const std::string& staged);
  absl::Status StageBridge(const ir::Model& model);
  absl::StatusOr<bool> OverwritesOtherBytes();
  absl::Status Publish();

  const Source& source_;
  FileSystem& files_;
  const Path path_;
  OutputOptions options_;
  Progress progress_;
  OutputFolder folder_;
  bool exists_ = false;
  bool durable_ = false;
  int permissions_ = 0666;

  Layout layout_;
  std::vector<std::string> names_;
  std::optional<ModelContents> contents_;
  OutputSummary summary_;

  std::unique_ptr<Staging> staging_;
  std::future<absl::Status> copying_;
  absl::flat_hash_set<FileId> copied_;
  Edition edition_;
  // A data file and its model cannot be replaced in one step. So the output first becomes this edition, whose
  // data has unused names, and only then are the old files overwritten.
  std::optional<Edition> bridge_;
  std::vector<std::string> stale_;
};

}  // namespace opshift::io
