// The tables of docs/operators.md. Internal.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace opshift {

// The page with what follows its marker written afresh from the rules. Nothing if it has no marker.
std::optional<std::string> UpdatedOperatorPage(std::string_view page);

}  // namespace opshift
