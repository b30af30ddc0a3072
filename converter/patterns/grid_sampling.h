// Internal.
#pragma once

#include "converter/rewrite/idioms.h"

namespace opshift {

// Replaces a GridSample node of any version with a Gather for each neighbouring pixel.
absl::Status SampleGridByGathers(Builder& b);

}  // namespace opshift
