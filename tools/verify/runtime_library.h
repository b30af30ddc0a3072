// Finds and loads onnxruntime. Nothing links to it, so converting neither needs it nor pays for it.
#pragma once

#include <filesystem>
#include <string>

#include "absl/status/statusor.h"

struct OrtApi;
struct OrtEnv;

namespace opshift::verify {

struct Runtime {
  const OrtApi* api = nullptr;
  OrtEnv* environment = nullptr;
  std::string version;
};

// `chosen` is the library or its folder, or empty to search. A library stays loaded until the process ends.
absl::StatusOr<Runtime> LoadRuntime(const std::filesystem::path& chosen);

}  // namespace opshift::verify
