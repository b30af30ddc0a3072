// Makes sure that every value is defined before it is used. Internal.
#pragma once

#include "absl/status/statusor.h"
#include "ir/model.h"

namespace opshift {

// Moves only the nodes that are used too early, and says whether there were any. Undefined names and cycles
// are kInvalidArgument.
absl::StatusOr<bool> SortNodes(ir::Model& model);

}  // namespace opshift
