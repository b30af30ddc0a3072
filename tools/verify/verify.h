// Compares two models by running them on onnxruntime, which is loaded on the first call.
//
// kUnavailable means "could not run": there is no runtime, or it rejects a model or its inputs.
#pragma once

#include <filesystem>

#include "absl/status/statusor.h"
#include "converter/options.h"
#include "tools/verify/verification.h"

namespace opshift::verify {

absl::StatusOr<Verification> Verify(const std::filesystem::path& source, const std::filesystem::path& converted,
                                    const VerifyOptions& options);

// ConvertFile, but `output` is touched only after a trial conversion has been run and does not differ.
absl::StatusOr<VerifiedConversion> ConvertAndVerify(const std::filesystem::path& input,
                                                    const std::filesystem::path& output, const Options& options,
                                                    const VerifyOptions& verify_options);

}  // namespace opshift::verify
