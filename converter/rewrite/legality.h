// Whether a node fits a schema: the one check that stands in for all the changes that only add. Internal.
#pragma once

#include <optional>

#include "converter/rewrite/builder.h"

namespace opshift {

// The counts and the attributes that inference and the rules rely on.
absl::Status CheckWellFormed(const ir::Node& node, const OperatorVersion& version, const Analysis& analysis);

// For an operator that is unknown at the source's opset: refuses a node that the target's schema would reject.
absl::Status CheckFitsNamesake(const ir::Node& node, const OperatorVersion& namesake, const Analysis& analysis);

// Drops what `next` lacks and the node does not need; refuses if it needs it.
absl::Status FitSignature(Builder& b, const OperatorVersion& next);

struct TypeMismatch {
  const Parameter* parameter;
  const Facts* facts;
};
std::optional<TypeMismatch> FindTypeMismatch(const ir::Node& node, const OperatorVersion& version, Analysis& analysis);

// Whether an input of unknown type could have a common one that `source` takes and `version` does not.
bool MayLackType(const ir::Node& node, const OperatorVersion& source, const OperatorVersion& version,
                 Analysis& analysis);

}  // namespace opshift
