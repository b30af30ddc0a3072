// Internal.
#pragma once

#include "converter/check/fault.h"
#include "ir/model.h"

namespace opshift::check {

// Adds to `findings.unjudged` the outputs of each node that fails inference, and all that is computed from them.
// Inference stops at such a node, and in a rewritten model the same fault may show at any of these.
void AddAftermath(const ir::Model& model, Findings& findings);

}  // namespace opshift::check
