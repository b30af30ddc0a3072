#include "tools/cli/run.h"

#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "absl/debugging/leak_check.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "converter/inspect/inspect.h"
#include "converter/opshift.h"
#include "converter/pipeline.h"
#include "tools/cli/arguments.h"
#include "tools/cli/progress.h"
#include "tools/cli/signals.h"
#include "tools/format/failure.h"
#include "tools/format/json.h"
#include "tools/format/text.h"
#include "tools/verify/verify.h"

namespace opshift::cli {
namespace {

constexpr int kAnswerIsNo = format::KindOf(absl::StatusCode::kFailedPrecondition).exit_status;
constexpr int kCannotWrite = format::KindOf(absl::StatusCode::kAborted).exit_status;

// Names come from the model, and must not be able to steer the terminal.
void Print(std::FILE* stream, std::string_view text) {
  std::string safe;
  for (const char c : text) {
    if (c != '\n' && absl::ascii_iscntrl(c)) {
      absl::StrAppendFormat(&safe, "\\x%02x", c);
    } else {
      safe += c;
    }
  }
  std::fputs(safe.c_str(), stream);
}

// Prints one or the other, as the request says.
template <typename Result>
void PrintResult(const Request& request, const Result& result, std::string_view text) {
  if (request.json) {
    std::fputs(format::ToJson(result).c_str(), stdout);
  } else if (!request.quiet) {
    Print(stdout, text);
  }
}

void PrintError(std::string_view message) { Print(stderr, absl::StrCat("opshift: ", message, "\n")); }

int Fail(const Request& request, const absl::Status& status) {
  PrintResult(request, status, "");
  if (!request.json) PrintError(status.message());
  return format::KindOf(status.code()).exit_status;
}

// Runs work that writes files with progress on a terminal, and with signals held back until it has cleaned up.
template <typename Work>
auto Supervise(Request request, Work work) {
  DeferSignals();
  request.options.cancelled = request.verify_options.cancelled = SignalIsPending;
  auto result = [&] {
    ProgressLine line;
    if (!request.quiet && isatty(STDERR_FILENO)) {
      request.options.progress = [&line](int64_t done, int64_t total) { line.Update(done, total); };
    }
    return work(request);
  }();
  DeliverSignals();
  return result;
}

template <typename Result>
int Summarize(const Request& request, const Result& result, const Report& report, std::string_view more_text = "") {
  const std::string_view verb = request.options.dry_run ? "dry run: would write " : "wrote ";
  PrintResult(request, result, absl::StrCat(format::ToText(report), more_text, verb, request.output.string(), "\n"));
  if (!request.json) {
    std::fflush(stdout);
    for (const std::string& warning : report.warnings) PrintError("warning: " + warning);
  }
  return EXIT_SUCCESS;
}

int RunConvert(const Request& request) {
  const auto report = Supervise(
      request, [](const Request& r) { return ConvertFile(r.input, r.output, r.options, {.skip_teardown = true}); });
  return report.ok() ? Summarize(request, *report, *report) : Fail(request, report.status());
}

int RunVerifiedConvert(const Request& request) {
  const auto result = Supervise(request, [](const Request& r) {
    return verify::ConvertAndVerify(r.input, r.output, r.options, r.verify_options);
  });
  if (!result.ok()) return Fail(request, result.status());
  if (result->report) return Summarize(request, *result, *result->report, format::ToText(result->verification));
  PrintResult(request, *result, "");
  if (!request.json) PrintError(format::DescribeRejection(result->verification));
  return kAnswerIsNo;
}

int RunCheck(const Request& request) {
  // Never destroyed: freeing a large graph takes a noticeable time, and the process is about to end.
  const auto& model = *absl::IgnoreLeak(new absl::StatusOr<Model>(Load(request.input, request.options)));
  const absl::Status status = model.ok() ? Check(*model, request.options.check) : model.status();
  if (!status.ok()) return Fail(request, status);
  PrintResult(request, status, request.input.string() + ": valid\n");
  return EXIT_SUCCESS;
}

int RunInspect(const Request& request) {
  const absl::StatusOr<Inspection> inspection = Inspect(request.input, request.options);
  if (!inspection.ok()) return Fail(request, inspection.status());
  PrintResult(request, *inspection, format::ToText(*inspection));
  return EXIT_SUCCESS;
}

int RunVerify(Request request) {
  const auto verification =
      Supervise(request, [](const Request& r) { return verify::Verify(r.input, r.output, r.verify_options); });
  if (!verification.ok()) return Fail(request, verification.status());
  // Anything short of agreement is worth printing.
  request.quiet &= verification->outcome == verify::Outcome::kAgree;
  PrintResult(request, *verification, format::ToText(*verification));
  return verification->outcome == verify::Outcome::kDiffer ? kAnswerIsNo : EXIT_SUCCESS;
}

// `bazel run` starts a program among its runfiles. A program that such a program starts inherits the
// variable, but may have been put in another folder on purpose.
absl::Status ReturnToUsersFolder() {
  const char* folder = std::getenv("BUILD_WORKING_DIRECTORY");
  std::error_code error;
  if (!folder || std::filesystem::current_path(error).parent_path().extension() != ".runfiles") return absl::OkStatus();
  std::filesystem::current_path(folder, error);
  return error ? absl::NotFoundError(absl::StrCat("cannot enter ", folder, ": ", error.message())) : absl::OkStatus();
}

int Run(const std::vector<std::string>& arguments) {
  Request request;
  absl::Status status = ReturnToUsersFolder();
  status.Update(ParseArguments(arguments, request));
  if (!status.ok()) return Fail(request, status);
  switch (request.command) {
    case Command::kConvert:
      return request.verify ? RunVerifiedConvert(request) : RunConvert(request);
    case Command::kCheck:
      return RunCheck(request);
    case Command::kInspect:
      return RunInspect(request);
    case Command::kVerify:
      return RunVerify(request);
    case Command::kVersion:
      Print(stdout, absl::StrCat("opshift ", Version(), "\n"));
      break;
    case Command::kHelp:
      Print(stdout, request.help);
      break;
  }
  return EXIT_SUCCESS;
}

}  // namespace

void RunAndExit(const std::vector<std::string>& arguments) {
  int exit_status = Run(arguments);
  if (std::fflush(stdout) != 0 || std::ferror(stdout)) {
    PrintError(absl::StrCat("cannot write to standard output: ", std::strerror(errno)));
    if (exit_status == EXIT_SUCCESS) exit_status = kCannotWrite;
  }
  std::_Exit(exit_status);
}

}  // namespace opshift::cli
