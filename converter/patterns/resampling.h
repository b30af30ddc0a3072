// Resize written as a Gather for each axis, for sampling that the target's Resize cannot say. Internal.
#pragma once

#include <string>
#include <vector>

#include "converter/rewrite/idioms.h"

namespace opshift {

struct ResizedAxis {
  int64_t axis;
  int64_t from;  // Lengths.
  int64_t to;
  float scale;
};

// The axes that a Resize node of any version changes. Refuses unless their lengths are known.
absl::StatusOr<std::vector<ResizedAxis>> ResizedAxes(Builder& b);

// The `sizes` input of a Resize node, or null where it goes by `scales`.
Value* SizesOf(Builder& b);

// Replaces a Resize node of any version. `why` begins the reason of a refusal.
absl::Status ResizeByGathers(Builder& b, std::string_view why);

}  // namespace opshift
