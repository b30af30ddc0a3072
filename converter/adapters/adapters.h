// One rule for each schema change, by operator family. Internal.
#pragma once

#include <vector>

#include "converter/rewrite/builder.h"
#include "converter/rewrite/rule.h"

namespace opshift {

std::vector<Rules> AllRules();

// Rewrites a node whose version lacks the type of one parameter, where that is exact. Otherwise does nothing.
absl::Status AvoidType(Builder& b, const Parameter& parameter, const Facts& facts);

// For a node that libonnx's checker, or a runtime of the target's age, trips over. Usually null.
Rewrite RepairOf(const ir::Node& node, int source, int target);

// For an experimental operator of the first opsets that runtimes no longer have at the target. Usually null.
Rewrite ExperimentOf(const ir::Node& node, int target);

}  // namespace opshift
