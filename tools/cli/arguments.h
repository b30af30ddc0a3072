// Turns the command line into a request.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "converter/options.h"
#include "tools/verify/verification.h"

namespace opshift::cli {

enum class Command { kHelp, kVersion, kConvert, kCheck, kInspect, kVerify };

struct Request {
  Command command = Command::kHelp;
  std::string help;
  std::filesystem::path input;
  std::filesystem::path output;  // For `verify`, the converted model.
  Options options;
  verify::VerifyOptions verify_options;
  bool verify = false;
  bool json = false;
  bool quiet = false;
};

// `arguments` lacks the program's name. `request.json` is set even after a failure.
absl::Status ParseArguments(const std::vector<std::string>& arguments, Request& request);

}  // namespace opshift::cli
