// Works out the small arithmetic on shapes and constants that exporters write. Internal.
#pragma once

#include <optional>

#include "converter/analysis/analysis.h"

namespace opshift {

inline bool IsSmall(const Facts& facts) { return facts.element_count().value_or(INT64_MAX) <= Analysis::kFoldLimit; }

bool CanFold(std::string_view op_type);
// False for an input whose type or shape alone matters.
bool FoldingReads(const ir::Node& node, size_t input);

// The node's first output, whose type and shape are known. It takes any version's form of an operator, since
// the node may have been converted by the time somebody asks.
std::optional<Literal> Fold(const ir::Node& node, Analysis& analysis);

std::optional<Literal> ValueOfConstantNode(const ir::Node& node, Analysis& analysis);

}  // namespace opshift
