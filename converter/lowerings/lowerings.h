// Operators that a target lacks, written in older ones. Internal.
#pragma once

#include <vector>

#include "converter/rewrite/rule.h"

namespace opshift {

std::vector<Lowerings> AllLowerings();

}  // namespace opshift
