// Internal.
#pragma once

#include "converter/rewrite/idioms.h"

namespace opshift {

// Replaces a ConstantOfShape node with an Expand of its value.
absl::Status FillByExpanding(Builder& b);

}  // namespace opshift
