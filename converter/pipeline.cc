#include "converter/pipeline.h"

#include <future>

#include "absl/cleanup/cleanup.h"
#include "absl/debugging/leak_check.h"
#include "absl/strings/str_cat.h"
#include "converter/check/check.h"
#include "converter/rewrite/driver.h"
#include "converter/steps.h"
#include "ir/serde.h"
#include "ir/status_macros.h"

namespace opshift {
namespace {

using ReadSource = absl::FunctionRef<absl::StatusOr<ir::Model>()>;

absl::Status Cancellation(const Options& options) {
  return options.cancelled && options.cancelled() ? absl::CancelledError("cancelled; nothing was written")
                                                  : absl::OkStatus();
}

// The source costs a second reading and a second check, so it is looked at only if the result has faults.
absl::Status CheckResult(const Model::State& result, ReadSource read_source, const Options& options, Report& report) {
  ASSIGN_OR_RETURN(const check::Findings findings, check::Examine(result.model, result.source.get(), options.check));
  if (findings.faults.empty()) return absl::OkStatus();
  ASSIGN_OR_RETURN(ir::Model source, read_source());
  // Without a target this only sorts the nodes; unsorted ones would hide every other fault.
  if (!ConvertOpsets(source, result.reader(), {}).ok()) {
    ASSIGN_OR_RETURN(source, read_source());
  }
  ASSIGN_OR_RETURN(const check::Findings inherited, check::Examine(source, result.source.get(), options.check));
  ASSIGN_OR_RETURN(const std::vector<std::string> warnings, check::Judge(findings, inherited));
  report.warnings.insert(report.warnings.end(), warnings.begin(), warnings.end());
  return absl::OkStatus();
}

// Declarations are the user's, so false ones go only if the result would fail a check that the source passed.
absl::Status CheckAndMend(Model::State& result, const FalseShapes& false_shapes, ReadSource read_source,
                          const Options& options, Report& report) {
  const absl::Status checked = CheckResult(result, read_source, options, report);
  if (!absl::IsInternal(checked) || false_shapes.empty()) return checked;
  const std::vector<std::string> names = false_shapes.Retract(result.model);
  if (names.empty()) return checked;
  report.warnings.push_back(absl::StrCat(
      "the source declares a shape for '", names.front(), "'",
      names.size() > 1 ? absl::StrCat(" (and ", names.size() - 1, " more)") : "",
      " that its nodes do not produce; the target opset would reject that, so the wrong parts are now unknown"));
  return CheckResult(result, read_source, options, report);
}

// The imports follow the graph, so a file that was cut between the two still parses.
absl::Status CheckHasImports(const ir::Model& model) {
  if (model.header.ir_version() < 3 || !model.header.opset_import().empty()) return absl::OkStatus();
  return absl::InvalidArgumentError("no opset is imported: the file is cut short, or its writer left out opset_import");
}

// Faults of the graph do not yet say which file they are in.
absl::Status InFile(const io::Path& input, const absl::Status& status) {
  if (!absl::IsInvalidArgument(status) && !absl::IsResourceExhausted(status)) return status;
  return absl::Status(status.code(), absl::StrCat("in '", input.native(), "', ", status.message()));
}

// Two cores share the work: schemas register during the read, data files are copied during the conversion, and
// the result is written during its check. Where no thread can be started, std::async defers its task.
absl::StatusOr<Report> RunOnFile(const io::Path& input, const io::Path& path, const Options& options,
                                 const PipelineOptions& pipeline) {
  ASSIGN_OR_RETURN(io::OutputOptions output_options, ToOutputOptions(options));
  const std::future<void> schemas = std::async(check::PrepareSchemas);
  ASSIGN_OR_RETURN(std::unique_ptr<Model::State> state,
                   LoadState(pipeline.files ? *pipeline.files : io::LocalFileSystem(), input, options));
  const absl::Cleanup teardown = [&] {
    if (pipeline.skip_teardown) absl::IgnoreLeak(new ir::Model(std::move(state->model)));
  };
  const io::Source& source = *state->source;
  const auto read_source = [&] { return source.ReadModel(); };
  RETURN_IF_ERROR(InFile(input, CheckHasImports(state->model)));
  RETURN_IF_ERROR(source.CheckReferences(state->model));
  ASSIGN_OR_RETURN(std::unique_ptr<io::Output> output, io::Output::Open(source, path, std::move(output_options)));
  RETURN_IF_ERROR(output->StartCopying());

  FalseShapes false_shapes;
  absl::StatusOr<Report> report = ConvertOpsets(state->model, source, options, &false_shapes);
  if (!report.ok()) {
    output.reset();
    return InFile(input, AddReachableOpset(report.status(), read_source, source, options));
  }
  RETURN_IF_ERROR(Cancellation(options));

  // A model that the check may yet mend must not be written meanwhile.
  const std::launch when = false_shapes.empty() ? std::launch::async | std::launch::deferred : std::launch::deferred;
  std::future<absl::Status> staged = std::async(when, [&] { return output->Stage(state->model); });
  const absl::Status checked =
      WithoutExceptions([&] { return CheckAndMend(*state, false_shapes, read_source, options, *report); });
  if (!checked.ok()) {
    output->Abandon();
    return InFile(input, checked);
  }
  RETURN_IF_ERROR(staged.get());
  ASSIGN_OR_RETURN(io::OutputSummary summary, output->Commit());
  AddToReport(std::move(summary), *report);
  return report;
}

absl::StatusOr<ConvertedProto> RunOnMessage(const onnx::ModelProto& proto, const Options& options) {
  const auto read_source = [&] { return ImportMessage(proto); };
  Model::State state;
  ASSIGN_OR_RETURN(state.model, read_source());
  FalseShapes false_shapes;
  absl::StatusOr<Report> report = ConvertOpsets(state.model, state.reader(), options, &false_shapes);
  if (!report.ok()) return AddReachableOpset(report.status(), read_source, state.reader(), options);
  RETURN_IF_ERROR(Cancellation(options));
  RETURN_IF_ERROR(CheckAndMend(state, false_shapes, read_source, options, *report));
  return ConvertedProto{ir::ToProto(state.model), *std::move(report)};
}

}  // namespace

absl::StatusOr<Report> ConvertFile(const std::filesystem::path& input, const std::filesystem::path& output,
                                   const Options& options, const PipelineOptions& pipeline) {
  return WithoutExceptions([&] { return RunOnFile(input, output, options, pipeline); });
}

absl::StatusOr<ConvertedProto> ConvertProto(const onnx::ModelProto& model, const Options& options) {
  return WithoutExceptions([&] { return RunOnMessage(model, options); });
}

}  // namespace opshift
