// The rows of the rule tables. docs/operators.md is generated from them. Internal.
#pragma once

#include <string_view>

#include "absl/status/status.h"
#include "absl/types/span.h"

namespace opshift {

class Builder;
using Rewrite = absl::Status (*)(Builder&);

// The node is valid as it stands. On the way down the driver still drops new attributes that are at their
// default and new outputs that nothing uses, and it refuses other values and new types.
inline constexpr Rewrite kKeep = nullptr;

// One schema change, in both directions.
struct Rule {
  std::string_view ops;  // Separated by spaces.
  int since;
  Rewrite up = kKeep;
  Rewrite down = kKeep;
  std::string_view change;
  std::string_view conditions;  // What the rewrites need, or cannot do.
  std::string_view domain;
};

// How to write an operator that the target lacks or has deprecated. Without a row, the driver expands the
// schema's function body, if there is one.
struct Lowering {
  std::string_view ops;
  Rewrite lower;
  int from = 0;  // The rules first take a newer node down to this opset. 0 if `lower` takes every version.
  std::string_view how;
  std::string_view conditions;
  std::string_view domain;
};

using Rules = absl::Span<const Rule>;
using Lowerings = absl::Span<const Lowering>;

}  // namespace opshift
