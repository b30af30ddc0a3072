// All rules and lowerings, by operator. Internal.
#pragma once

#include <map>
#include <string_view>

#include "converter/rewrite/rule.h"

namespace opshift {

struct OperatorRules {
  std::map<int, const Rule*> changes;  // By the version that brings the change.
  const Lowering* lowering = nullptr;
};

// By domain and name.
using Catalog = std::map<std::pair<std::string_view, std::string_view>, OperatorRules>;
const Catalog& GetCatalog();

// Empty for an operator that has none.
const OperatorRules& RulesOf(std::string_view domain, std::string_view op_type);

}  // namespace opshift
