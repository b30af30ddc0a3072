// The same input always gives the same result, so a trial conversion in a scratch folder can stand for the
// real one. That keeps the output, which may be the input itself, untouched until the answer is known.
#include "converter/opshift.h"
#include "ir/status_macros.h"
#include "tools/verify/scratch_folder.h"
#include "tools/verify/verify.h"

namespace opshift::verify {
namespace {

namespace fs = std::filesystem;

absl::StatusOr<Verification> VerifyTrial(const fs::path& input, const fs::path& output, Options options,
                                         VerifyOptions verify_options) {
  ScratchFolder scratch(output);
  ASSIGN_OR_RETURN(const fs::path trial, scratch.PathOf("converted.onnx"));
  options.dry_run = options.sync = false;
  options.check = CheckLevel::kNone;  // The caller has checked.
  RETURN_IF_ERROR(ConvertFile(input, trial, options).status());
  verify_options.allow_outside_data = options.allow_outside_data;
  return Verify(input, trial, verify_options);
}

}  // namespace

absl::StatusOr<VerifiedConversion> ConvertAndVerify(const fs::path& input, const fs::path& output,
                                                    const Options& options, const VerifyOptions& verify_options) {
  // A refusal or an existing output should not have to wait for two runs.
  Options dry_run = options;
  dry_run.dry_run = true;
  RETURN_IF_ERROR(ConvertFile(input, output, dry_run).status());

  VerifiedConversion result;
  ASSIGN_OR_RETURN(result.verification, VerifyTrial(input, output, options, verify_options));
  if (result.verification.outcome != Outcome::kDiffer) {
    ASSIGN_OR_RETURN(result.report, ConvertFile(input, output, options));
  }
  return result;
}

}  // namespace opshift::verify
