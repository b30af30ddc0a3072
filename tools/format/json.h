// Results as JSON objects, for `--json` and for the Python module. Keys may be added, never changed.
#pragma once

#include <string>

#include "absl/status/status.h"
#include "converter/inspect/inspection.h"
#include "converter/report.h"
#include "tools/verify/verification.h"

namespace opshift::format {

std::string ToJson(const absl::Status& status);
std::string ToJson(const Report& report);
std::string ToJson(const Inspection& inspection);
std::string ToJson(const verify::Verification& verification);
std::string ToJson(const verify::VerifiedConversion& conversion);

}  // namespace opshift::format
