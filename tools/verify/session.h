// One run of one model on onnxruntime's CPU provider, with graph optimisations off.
#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "tools/verify/data.h"
#include "tools/verify/runtime_library.h"

namespace opshift::verify {

struct RunRequest {
  std::filesystem::path path;
  // A serialised model. If set, it runs instead of the file, with the data files of the file's folder.
  std::optional<std::string> edited;
  std::vector<std::string> outputs;
  std::function<bool()> cancelled;
};

// kUnimplemented if the runtime lacks a kernel, kUnavailable if it rejects the model otherwise, and
// kInvalidArgument if it fails on these inputs. The model is unloaded before this returns.
absl::StatusOr<NamedData> RunModel(const Runtime& runtime, const RunRequest& request, const NamedData& inputs);

}  // namespace opshift::verify
