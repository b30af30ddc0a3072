// The rule tables cover libonnx's schemas, and the manual says what the tables do.
#include <fstream>
#include <set>
#include <sstream>

#include "absl/strings/str_split.h"
#include "converter/adapters/adapters.h"
#include "converter/lowerings/lowerings.h"
#include "converter/reference/operators.h"
#include "converter/reference/page.h"
#include "gtest/gtest.h"

namespace opshift {
namespace {

// A change of meaning does not show in a signature, so somebody must have read each new version.
TEST(RuleTables, HaveOneRowForEachSchemaChange) {
  using Change = std::tuple<std::string, std::string, int>;
  std::multiset<Change> rows;
  for (const Rules family : AllRules()) {
    for (const Rule& rule : family) {
      EXPECT_FALSE(rule.change.empty()) << rule.ops << " " << rule.since << " does not say what changed";
      for (std::string_view op : absl::StrSplit(rule.ops, ' ')) rows.emplace(rule.domain, op, rule.since);
    }
  }
  for (const OperatorEntry& op : AllOperators()) {
    for (size_t i = 1; i < op.history.versions.size(); ++i) {
      const int since = op.history.versions[i].since;
      EXPECT_EQ(rows.erase({op.domain, op.name, since}), 1U) << "rows for " << op.name << " " << since;
    }
  }
  for (const auto& [domain, op, since] : rows) ADD_FAILURE() << op << " has no new version at " << since;
}

TEST(RuleTables, HaveALoweringOrAReasonForEachOperatorThatATargetMayLack) {
  std::multiset<std::pair<std::string, std::string>> rows;
  for (const Lowerings family : AllLowerings()) {
    for (const Lowering& row : family) {
      EXPECT_FALSE(row.how.empty()) << row.ops << " does not say how it is written";
      for (std::string_view op : absl::StrSplit(row.ops, ' ')) rows.emplace(row.domain, op);
    }
  }
  for (const OperatorEntry& op : AllOperators()) {
    if (!op.MayBeMissing()) continue;
    const size_t lowerings = rows.erase({op.domain, op.name});
    EXPECT_LE(lowerings, 1U) << op.name;
    EXPECT_EQ(op.obstacle.empty(), lowerings > 0 || op.has_body) << op.name << " needs a lowering or else an obstacle";
    EXPECT_TRUE(lowerings > 0 || !op.history.versions.back().deprecated) << op.name << " is deprecated";
  }
  for (const auto& [domain, op] : rows) ADD_FAILURE() << op << " has a lowering that no target needs";
}

TEST(OperatorPage, IsCurrent) {
  std::ostringstream page;
  page << std::ifstream("docs/operators.md").rdbuf();
  EXPECT_TRUE(UpdatedOperatorPage(page.str()) == page.str())
      << "run: tools/bazel run //converter/reference:update_docs";
}

}  // namespace
}  // namespace opshift
