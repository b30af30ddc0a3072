// Turns blockers into a status that carries them. Internal.
#pragma once

#include "absl/status/status.h"
#include "converter/report.h"

namespace opshift {

// kFailedPrecondition, with a message that groups the blockers by cause. GetRefusal reads them back.
absl::Status RefusalStatus(const Refusal& refusal);

}  // namespace opshift
