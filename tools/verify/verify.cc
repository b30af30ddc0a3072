#include "tools/verify/verify.h"

#include <algorithm>
#include <cmath>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "converter/opshift.h"
#include "ir/status_macros.h"
#include "tools/verify/compare.h"
#include "tools/verify/departure.h"
#include "tools/verify/generated_inputs.h"
#include "tools/verify/graph_facts.h"
#include "tools/verify/input_files.h"
#include "tools/verify/scratch_folder.h"
#include "tools/verify/subject.h"

namespace opshift::verify {
namespace {

ir::DataType CoarsestType(const onnx::ModelProto& model) {
  absl::flat_hash_set<int64_t> types;
  for (const auto* input : RequiredInputs(model.graph())) types.insert(input->type().tensor_type().elem_type());
  ForEachNode(model, [&](const onnx::NodeProto& node) {
    for (const auto& attribute : node.attribute()) {
      if (node.op_type() == "Cast" && attribute.name() == "to") types.insert(attribute.i());
    }
  });
  for (const ir::DataType type : {ir::kBfloat16, ir::kFloat16, ir::kFloat}) {
    if (types.contains(type)) return type;
  }
  return ir::kDouble;
}

std::string DescribeInputs(const NamedData& inputs) {
  constexpr size_t kMostNamed = 6;
  std::vector<std::string> parts;
  for (const auto& [name, data] : inputs) {
    if (parts.size() < kMostNamed) parts.push_back(absl::StrCat(name, ": ", DescribeType(data)));
  }
  if (inputs.size() > kMostNamed) parts.push_back(absl::StrCat("and ", inputs.size() - kMostNamed, " more"));
  return parts.empty() ? "no inputs" : absl::StrJoin(parts, ", ");
}

class Verifier {
 public:
  Verifier(Subject source, Subject converted, Runtime runtime, const VerifyOptions& options)
      : source_(std::move(source)),
        converted_(std::move(converted)),
        runtime_(std::move(runtime)),
        options_(options),
        tolerance_{.coarsest = CoarsestType(source_.outline), .chosen = options.tolerance},
        scratch_(converted_.path) {}

  absl::StatusOr<Verification> Verify() && {
    result_.onnxruntime_version = runtime_.version;
    RETURN_IF_ERROR(RunSourceOnSuitableInputs());
    ASSIGN_OR_RETURN(actual_, Explain(converted_, Run(converted_)));
    if (const auto& operators = source_.randomness.operators; !operators.empty()) {
      result_.notices.push_back(absl::StrCat("the model draws random numbers (", absl::StrJoin(operators, ", "),
                                             "); both runs were given the same seeds"));
    }
    CompareOutputs();
    if (const absl::Status traced = Trace(); !traced.ok()) {
      if (absl::IsCancelled(traced)) return traced;
      result_.notices.push_back(absl::StrCat("intermediate values could not be compared: ", traced.message()));
    }
    RETURN_IF_ERROR(NoteSensitiveOutputs());
    for (const Comparison& output : result_.outputs) result_.outcome = std::max(result_.outcome, output.outcome);
    return std::move(result_);
  }

 private:
  absl::StatusOr<NamedData> Run(const Subject& subject, const std::vector<std::string>& intermediates = {}) const {
    return RunSubject(runtime_, subject, inputs_, intermediates, options_.cancelled);
  }

  // The runtime rejects some storage that opshift reads: data outside the model's folder, backslashes, or a
  // shape in a data file. Such a source runs as a copy with the same graph. The converted model gets no such help.
  absl::StatusOr<NamedData> RunSource() {
    absl::StatusOr<NamedData> run = Run(source_);
    if (!absl::IsUnavailable(run.status()) || !UsesDataFiles(source_.outline)) return run;
    ASSIGN_OR_RETURN(const std::filesystem::path copy, scratch_.PathOf("source.onnx"));
    const Options storage_only = {
        .check = CheckLevel::kNone, .allow_outside_data = options_.allow_outside_data, .cancelled = options_.cancelled};
    if (source_.path == copy || !ConvertFile(source_.path, copy, storage_only).ok()) return run;
    source_.path = copy;
    result_.notices.emplace_back("onnxruntime cannot load the source as it is stored, so it ran a copy");
    return Run(source_);
  }

  absl::StatusOr<NamedData> Explain(const Subject& subject, absl::StatusOr<NamedData> run) const {
    if (run.ok() || absl::IsCancelled(run.status())) return run;
    std::string message =
        absl::StrCat("could not run the ", subject.role, " model on onnxruntime ", runtime_.version,
                     absl::IsUnimplemented(run.status()) ? ", which lacks a kernel: " : ": ", run.status().message());
    if (absl::IsInvalidArgument(run.status())) {
      absl::StrAppend(&message, "\nit was fed ", DescribeInputs(inputs_));
      if (&subject == &source_) message += "; choose others with --dim or --inputs";
    }
    return absl::UnavailableError(message);
  }

  absl::Status RunSourceOnSuitableInputs() {
    ASSIGN_OR_RETURN(const NamedData given, ReadInputFiles(options_.inputs, source_.outline.graph()));
    absl::Status first_failure;
    for (const DefaultSizes& defaults : kDefaultSizes) {
      ASSIGN_OR_RETURN(NamedData inputs, CompleteInputs(source_.outline.graph(), given, options_.dims, defaults));
      if (!first_failure.ok() && inputs == inputs_) continue;
      inputs_ = std::move(inputs);
      absl::StatusOr<NamedData> run = RunSource();
      if (!absl::IsInvalidArgument(run.status())) {
        ASSIGN_OR_RETURN(expected_, Explain(source_, std::move(run)));
        result_.notices.push_back("both models were fed " + DescribeInputs(inputs_));
        return absl::OkStatus();
      }
      first_failure.Update(Explain(source_, std::move(run)).status());
    }
    return first_failure;
  }

  std::optional<Comparison> CompareNamed(const std::string& name, const NamedData& expected,
                                         const NamedData& actual) const {
    if (!expected.contains(name) || !actual.contains(name)) return std::nullopt;
    Comparison comparison = Compare(expected.at(name), actual.at(name), tolerance_);
    comparison.name = name;
    return comparison;
  }

  void CompareOutputs() {
    const auto lacking = [](const std::string& name, const Subject& subject) {
      return Comparison{.name = name,
                        .outcome = Outcome::kDiffer,
                        .max_difference = INFINITY,
                        .detail = absl::StrCat("the ", subject.role, " model has no such output")};
    };
    for (const std::string& name : OutputNames(source_)) {
      result_.outputs.push_back(CompareNamed(name, expected_, actual_).value_or(lacking(name, converted_)));
      if (!IsInformative(expected_[name])) {
        result_.notices.push_back(absl::StrCat(
            "'", name, "' holds no finite value for these inputs, so it proves little; choose others with --inputs"));
      }
    }
    for (const std::string& name : OutputNames(converted_)) {
      if (!expected_.contains(name)) result_.outputs.push_back(lacking(name, source_));
    }
  }

  std::vector<std::string> DifferingOutputs() const {
    std::vector<std::string> names;
    for (const Comparison& output : result_.outputs) {
      if (output.outcome == Outcome::kDiffer) names.push_back(output.name);
    }
    return names;
  }

  absl::StatusOr<std::vector<Comparison>> CompareIntermediates(const std::vector<std::string>& names) const {
    ASSIGN_OR_RETURN(const NamedData expected, Run(source_, names));
    ASSIGN_OR_RETURN(const NamedData actual, Run(converted_, names));
    std::vector<Comparison> comparisons;
    for (const std::string& name : names) {
      if (auto comparison = CompareNamed(name, expected, actual)) comparisons.push_back(*std::move(comparison));
    }
    return comparisons;
  }

  absl::Status Trace() {
    Tracer tracer(source_.outline.graph(), result_.outputs,
                  [this](const auto& names) { return CompareIntermediates(names); });
    ASSIGN_OR_RETURN(const auto by_chance, tracer.SetChanceAside(source_.randomness.values));
    for (Comparison& output : result_.outputs) {
      // Chance explains other numbers, but not a missing output or another type.
      if (output.outcome == Outcome::kDiffer && by_chance.contains(output.name) && actual_.contains(output.name) &&
          expected_.at(output.name).type == actual_.at(output.name).type) {
        output.outcome = Outcome::kRandom;
      }
    }
    ASSIGN_OR_RETURN(result_.first_difference, tracer.FindDeparture(DifferingOutputs()));
    return absl::OkStatus();
  }

  // Some models magnify rounding so much that no rewrite could agree with them. That is worth knowing, but it is
  // no proof that this one is right, so the verdict stands.
  absl::Status NoteSensitiveOutputs() {
    if (DifferingOutputs().empty()) return absl::OkStatus();
    const NamedData moved = MoveByOneRoundingStep(inputs_);
    if (moved == inputs_) return absl::OkStatus();
    const absl::StatusOr<NamedData> run = RunSubject(runtime_, source_, moved, {}, options_.cancelled);
    if (!run.ok()) return absl::IsCancelled(run.status()) ? run.status() : absl::OkStatus();
    for (const std::string& name : DifferingOutputs()) {
      const std::optional<Comparison> own = CompareNamed(name, expected_, *run);
      if (!own || own->outcome == Outcome::kAgree) continue;
      result_.notices.push_back(absl::StrFormat(
          "the source magnifies rounding: its own '%s' changes by %.3g when its inputs move by one rounding step", name,
          own->max_difference));
    }
    return absl::OkStatus();
  }

  Subject source_;
  Subject converted_;
  const Runtime runtime_;
  const VerifyOptions& options_;
  const Tolerance tolerance_;
  ScratchFolder scratch_;
  NamedData inputs_;
  NamedData expected_;
  NamedData actual_;
  Verification result_;
};

}  // namespace

absl::StatusOr<Verification> Verify(const std::filesystem::path& source, const std::filesystem::path& converted,
                                    const VerifyOptions& options) try {
  if (options.tolerance && !(std::isfinite(*options.tolerance) && *options.tolerance >= 0)) {
    return absl::OutOfRangeError("the tolerance must be a finite number, and not negative");
  }
  ASSIGN_OR_RETURN(Subject source_subject, ReadSubject("source", source));
  ASSIGN_OR_RETURN(Subject converted_subject, ReadSubject("converted", converted));
  ASSIGN_OR_RETURN(Runtime runtime, LoadRuntime(options.onnxruntime));
  return Verifier(std::move(source_subject), std::move(converted_subject), std::move(runtime), options).Verify();
} catch (const std::bad_alloc&) {
  return absl::UnavailableError("could not run: out of memory; choose smaller inputs with --dim");
}

}  // namespace opshift::verify
