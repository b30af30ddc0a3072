// Results as text for people. The wording may change between releases.
#pragma once

#include <string>

#include "converter/inspect/inspection.h"
#include "converter/report.h"
#include "tools/verify/verification.h"

namespace opshift::format {

// Without the warnings, which go to another stream.
std::string ToText(const Report& report);
std::string ToText(const Inspection& inspection);
std::string ToText(const verify::Verification& verification);

// Why `convert --verify` wrote nothing.
std::string DescribeRejection(const verify::Verification& verification);

}  // namespace opshift::format
