// Removes what rewrites left unused, and nothing that the source had left unused itself. Internal.
#pragma once

#include <vector>

#include "absl/functional/function_ref.h"
#include "ir/graph.h"

namespace opshift {

// Removes each unused candidate, then whatever only it needed. `pinned` values stay.
void Sweep(std::vector<ir::Value*> candidates, absl::FunctionRef<bool(const ir::Value*)> pinned);

}  // namespace opshift
