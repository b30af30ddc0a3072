#include "converter/steps.h"

#include <bit>

#include "ir/io/wire_format.h"
#include "ir/serde.h"
#include "ir/status_macros.h"

namespace opshift {
namespace {

using io::LayoutOptions;

constexpr int64_t kMaxAlignment = 1 << 30;

LayoutOptions::Mode ModeOf(ExternalData choice) {
  switch (choice) {
    case ExternalData::kCopy:
      return LayoutOptions::kCopy;
    case ExternalData::kRepack:
      return LayoutOptions::kRepack;
    case ExternalData::kInline:
      return LayoutOptions::kInline;
    default:
      return LayoutOptions::kShare;
  }
}

DataAction ActionOf(const io::OutputSummary& summary) {
  if (summary.spilled) return DataAction::kSpilled;
  if (summary.data_files.empty()) return summary.inlined_any ? DataAction::kInlined : DataAction::kNone;
  if (summary.mode == LayoutOptions::kRepack) return DataAction::kRepacked;
  return summary.mode == LayoutOptions::kShare ? DataAction::kShared : DataAction::kCopied;
}

}  // namespace

absl::StatusOr<std::unique_ptr<Model::State>> LoadState(io::FileSystem& files, const io::Path& path,
                                                        const Options& options) {
  auto state = std::make_unique<Model::State>();
  ASSIGN_OR_RETURN(state->source, io::Source::Open(files, path));
  ASSIGN_OR_RETURN(state->model, state->source->ReadModel());
  state->source->LocateData(state->model, options.allow_outside_data);
  state->cancelled = options.cancelled;
  return state;
}

absl::StatusOr<ir::Model> ImportMessage(onnx::ModelProto proto) {
  if (!proto.has_graph()) return absl::InvalidArgumentError("the model has no graph");
  if (const absl::Status nesting = io::CheckNesting(proto); !nesting.ok()) {
    return absl::Status(nesting.code(), absl::StrCat("cannot take the model: ", nesting.message()));
  }
  return ir::FromProto(std::move(proto));
}

absl::StatusOr<io::OutputOptions> ToOutputOptions(const Options& options) {
  if (options.size_threshold < 0) return absl::OutOfRangeError("the size threshold cannot be negative");
  if (options.max_shard_size < 0) return absl::OutOfRangeError("the shard size cannot be negative");
  if (options.align > kMaxAlignment || !std::has_single_bit(static_cast<uint64_t>(options.align)) ||
      options.align < 0) {
    return absl::OutOfRangeError(absl::StrCat("the alignment must be a power of two up to 1 GiB, not ", options.align));
  }
  return io::OutputOptions{.layout = {.mode = ModeOf(options.external_data),
                                      .size_threshold = options.size_threshold,
                                      .align = options.align,
                                      .max_shard_size = options.max_shard_size},
                           .force = options.force,
                           .sync = options.sync,
                           .dry_run = options.dry_run,
                           .progress = options.progress,
                           .cancelled = options.cancelled};
}

void AddToReport(io::OutputSummary summary, Report& report) {
  report.data_action = ActionOf(summary);
  report.data_files = std::move(summary.data_files);
  report.data_bytes = summary.data_bytes;
  report.notices.insert(report.notices.end(), summary.notices.begin(), summary.notices.end());
  report.warnings.insert(report.warnings.end(), summary.warnings.begin(), summary.warnings.end());
}

}  // namespace opshift
