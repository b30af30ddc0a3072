// One of the two models of a comparison.
#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "onnx/onnx_pb.h"
#include "tools/verify/data.h"
#include "tools/verify/randomness.h"
#include "tools/verify/runtime_library.h"

namespace opshift::verify {

struct Subject {
  std::string_view role;  // "source" or "converted".
  std::filesystem::path path;
  // Without the large initializers' bytes, so that only the model that is running takes up memory.
  onnx::ModelProto outline;
  Randomness randomness;
};

absl::StatusOr<Subject> ReadSubject(std::string_view role, const std::filesystem::path& path);

std::vector<std::string> OutputNames(const Subject& subject);

// The outputs, and those of `intermediates` that the main graph computes. Fails as RunModel does.
absl::StatusOr<NamedData> RunSubject(const Runtime& runtime, const Subject& subject, const NamedData& inputs,
                                     const std::vector<std::string>& intermediates,
                                     const std::function<bool()>& cancelled);

}  // namespace opshift::verify
