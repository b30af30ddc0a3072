#include "converter/rewrite/catalog.h"

#include "absl/strings/str_split.h"
#include "converter/adapters/adapters.h"
#include "converter/lowerings/lowerings.h"

namespace opshift {

const Catalog& GetCatalog() {
  static const Catalog* const catalog = [] {
    auto* all = new Catalog;
    for (const Rules family : AllRules()) {
      for (const Rule& rule : family) {
        for (std::string_view op : absl::StrSplit(rule.ops, ' ')) (*all)[{rule.domain, op}].changes[rule.since] = &rule;
      }
    }
    for (const Lowerings family : AllLowerings()) {
      for (const Lowering& row : family) {
        for (std::string_view op : absl::StrSplit(row.ops, ' ')) (*all)[{row.domain, op}].lowering = &row;
      }
    }
    return all;
  }();
  return *catalog;
}

const OperatorRules& RulesOf(std::string_view domain, std::string_view op_type) {
  static const OperatorRules* const none = new OperatorRules;
  const auto found = GetCatalog().find({domain, op_type});
  return found == GetCatalog().end() ? *none : found->second;
}

}  // namespace opshift
