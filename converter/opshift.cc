#include "converter/opshift.h"

#include "converter/check/check.h"
#include "converter/model_state.h"
#include "converter/pipeline.h"
#include "converter/rewrite/driver.h"
#include "converter/steps.h"
#include "ir/io/checksum.h"
#include "ir/serde.h"
#include "ir/status_macros.h"

namespace opshift {
namespace {

absl::Status CheckState(const Model::State& state, CheckLevel level) {
  if (level == CheckLevel::kNone) return absl::OkStatus();
  if (state.source) {
    absl::Status data = state.source->CheckReferences(state.model);
    io::Progress progress(nullptr, state.cancelled);
    if (data.ok()) data = io::VerifyChecksums(state.model, *state.source, progress);
    if (absl::IsInternal(data) || absl::IsCancelled(data)) return data;
    if (!data.ok()) return absl::FailedPreconditionError(data.message());
  }
  const absl::StatusOr<check::Findings> findings = check::Examine(state.model, state.source.get(), level);
  if (absl::IsInvalidArgument(findings.status())) return absl::FailedPreconditionError(findings.status().message());
  if (!findings.ok() || findings->faults.empty()) return findings.status();
  return absl::FailedPreconditionError(absl::StrCat("the model fails the check:", check::Describe(findings->faults)));
}

absl::StatusOr<Report> SaveState(const Model::State& state, const io::Path& path, const Options& options) {
  ASSIGN_OR_RETURN(io::OutputOptions output_options, ToOutputOptions(options));
  // A message's locations mean nothing until it has a folder: they must hold where it is saved.
  std::unique_ptr<io::Source> beside;
  if (!state.source) {
    absl::StatusOr<std::unique_ptr<io::Source>> folder =
        io::Source::InFolder(io::LocalFileSystem(), io::FolderOf(path));
    if (!folder.ok()) return absl::AbortedError(folder.status().message());
    beside = *std::move(folder);
    beside->LocateData(state.model, options.allow_outside_data);
  }
  ASSIGN_OR_RETURN(const std::unique_ptr<io::Output> output,
                   io::Output::Open(beside ? *beside : *state.source, path, std::move(output_options)));
  RETURN_IF_ERROR(output->Stage(state.model));
  ASSIGN_OR_RETURN(io::OutputSummary summary, output->Commit());
  Report report;
  report.source_ir_version = report.ir_version = static_cast<int>(state.model.header.ir_version());
  AddToReport(std::move(summary), report);
  return report;
}

}  // namespace

std::string_view Version() { return "0.1.0"; }

absl::StatusOr<Report> ConvertFile(const std::filesystem::path& input, const std::filesystem::path& output,
                                   const Options& options) {
  return ConvertFile(input, output, options, {});
}

absl::StatusOr<onnx::ModelProto> ConvertVersion(const onnx::ModelProto& model, int target_opset) {
  ASSIGN_OR_RETURN(ConvertedProto converted, ConvertProto(model, {.target_opset = target_opset}));
  return std::move(converted.model);
}

Model::Model(std::unique_ptr<State> state) : state_(std::move(state)) {}
Model::Model(Model&&) noexcept = default;
Model& Model::operator=(Model&&) noexcept = default;
Model::~Model() = default;

absl::StatusOr<Model> Load(const std::filesystem::path& path, const Options& options) {
  return WithoutExceptions([&]() -> absl::StatusOr<Model> {
    ASSIGN_OR_RETURN(std::unique_ptr<Model::State> state, LoadState(io::LocalFileSystem(), path, options));
    return Model(std::move(state));
  });
}

absl::StatusOr<Model> FromProto(onnx::ModelProto proto) {
  return WithoutExceptions([&]() -> absl::StatusOr<Model> {
    auto state = std::make_unique<Model::State>();
    ASSIGN_OR_RETURN(state->model, ImportMessage(std::move(proto)));
    return Model(std::move(state));
  });
}

absl::StatusOr<Report> Convert(Model& model, const Options& options) {
  return WithoutExceptions([&]() -> absl::StatusOr<Report> {
    Model::State& state = model.state();
    const auto copy = [&]() -> absl::StatusOr<ir::Model> { return ir::FromProto(ir::ToProto(state.model)); };
    ASSIGN_OR_RETURN(ir::Model converted, copy());
    absl::StatusOr<Report> report = ConvertOpsets(converted, state.reader(), options);
    if (!report.ok()) return AddReachableOpset(report.status(), copy, state.reader(), options);
    state.model = std::move(converted);
    return report;
  });
}

absl::Status Check(const Model& model, CheckLevel level) {
  return WithoutExceptions([&] { return CheckState(model.state(), level); });
}

absl::StatusOr<Report> Save(const Model& model, const std::filesystem::path& output, const Options& options) {
  return WithoutExceptions([&] { return SaveState(model.state(), output, options); });
}

absl::StatusOr<onnx::ModelProto> ToProto(const Model& model) {
  return WithoutExceptions([&] { return io::ToLoadedProto(model.state().model, model.state().reader()); });
}

}  // namespace opshift
