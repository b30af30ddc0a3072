// Chooses the IR version of a converted model. Internal.
#pragma once

#include <optional>

#include "absl/status/status.h"
#include "converter/report.h"
#include "ir/model.h"

namespace opshift {

enum class OpsetMove { kNone, kUp, kDown };

// Going up, the version rises to what the model now needs. Going down, it falls to that. Initializers are
// listed as inputs, or no longer, so that constants stay constants across IR 4.
absl::Status SetIrVersion(ir::Model& model, OpsetMove move, std::optional<int> requested, Report& report);

}  // namespace opshift
