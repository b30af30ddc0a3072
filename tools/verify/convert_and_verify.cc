// The same input always gives the same result, so a trial conversion in a scratch folder can stand for the
// real one. That keeps the output, which may be the input itself, untouched until the answer is known.
#include <cerrno>
#include <cstdlib>
#include <cstring>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/str_cat.h"
#include "converter/opshift.h"
#include "ir/status_macros.h"
#include "tools/verify/verify.h"

namespace opshift::verify {
namespace {

namespace fs = std::filesystem;

// Beside the output if possible: there is room for the weights there, which /tmp may not have.
absl::StatusOr<fs::path> MakeScratchFolder(const fs::path& output) {
  std::error_code error;
  for (const fs::path& parent : {fs::absolute(output, error).parent_path(), fs::temp_directory_path(error)}) {
    std::string folder = parent / ".opshift-verify-XXXXXX";
    if (mkdtemp(folder.data())) return folder;
  }
  return absl::AbortedError(absl::StrCat("cannot make a folder for the trial conversion: ", std::strerror(errno)));
}

absl::StatusOr<Verification> VerifyTrial(const fs::path& input, const fs::path& output, Options options,
                                         const VerifyOptions& verify_options) {
  ASSIGN_OR_RETURN(const fs::path scratch, MakeScratchFolder(output));
  const absl::Cleanup remove_scratch = [&scratch] {
    std::error_code ignored;
    fs::remove_all(scratch, ignored);
  };
  options.dry_run = options.sync = false;
  options.check = CheckLevel::kNone;  // The caller has checked.
  const fs::path trial = scratch / "converted.onnx";
  RETURN_IF_ERROR(ConvertFile(input, trial, options).status());

  // The runtime does not follow data locations out of the model's folder, so it gets a copy that has none.
  fs::path source = input;
  if (options.allow_outside_data) {
    source = scratch / "source.onnx";
    const Options copy = {.check = CheckLevel::kNone, .allow_outside_data = true, .cancelled = options.cancelled};
    RETURN_IF_ERROR(ConvertFile(input, source, copy).status());
  }
  return Verify(source, trial, verify_options);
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
