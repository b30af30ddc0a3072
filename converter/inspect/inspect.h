// Describes a model file. Internal.
#pragma once

#include <filesystem>

#include "absl/status/statusor.h"
#include "converter/inspect/inspection.h"
#include "converter/options.h"

namespace opshift {

// Reads no weights, so it compares no checksums. Of the options, only `inline_functions`,
// `allow_outside_data` and `cancelled` apply.
absl::StatusOr<Inspection> Inspect(const std::filesystem::path& path, const Options& options = {});

}  // namespace opshift
