// Operators on single elements, as runtimes compute them. Where a result is undefined or platform-dependent,
// or an operand is unknown, the result is kAnything. Internal.
#pragma once

#include <string_view>

#include "converter/analysis/literal.h"

namespace opshift {

Element Apply(std::string_view op, ir::DataType type, const Element& x);
// `type` is that of the operands. "Fmod" stands for Mod with fmod=1.
Element Combine(std::string_view op, ir::DataType type, const Element& a, const Element& b);
Element CastElement(const Element& x, ir::DataType from, ir::DataType to);

// Whether an unknown result of Combine cannot be negative.
bool StaysALength(std::string_view op, const Element& a, const Element& b);

}  // namespace opshift
