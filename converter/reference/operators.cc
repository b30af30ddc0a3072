#include "converter/reference/operators.h"

#include <set>

#include "absl/algorithm/container.h"
#include "absl/strings/str_split.h"
#include "converter/rewrite/expansion.h"
#include "onnx/defs/schema.h"

namespace opshift {
namespace {

struct Obstacle {
  std::string_view ops;
  std::string_view reason;
};

constexpr Obstacle kObstacles[] = {
    {"Acos Acosh Asin Asinh Atan Atanh Cos Erf Sin Tan", "Older operators only approximate it, or lose its accuracy"},
    {"Compress NonMaxSuppression NonZero Unique", "The shape of its result depends on the values"},
    {"DeformConv Det MaxUnpool RoiAlign Scan", "It would take a loop, or a graph that grows with the data"},
    {"ImageDecoder RegexFullMatch StringConcat StringNormalizer StringSplit TfIdfVectorizer",
     "No older operator works on text or encoded bytes"},
    {"Multinomial", "No older operator draws the same samples"},
    {"QLinearConv QLinearMatMul", "Rounding the product in another way can move a result by one step"},
};

std::string_view ObstacleOf(std::string_view op) {
  for (const Obstacle& obstacle : kObstacles) {
    if (absl::c_linear_search(std::vector<std::string_view>(absl::StrSplit(obstacle.ops, ' ')), op))
      return obstacle.reason;
  }
  return "";
}

}  // namespace

int OperatorEntry::FirstOpset() const {
  return std::ranges::find(history.versions, false, &OperatorVersion::deprecated)->since;
}

bool OperatorEntry::MayBeMissing() const { return FirstOpset() > 1 || history.versions.back().deprecated; }

std::vector<OperatorEntry> AllOperators() {
  std::set<std::pair<std::string, std::string>> names;
  for (const onnx::OpSchema& schema : onnx::OpSchemaRegistry::get_all_schemas_with_history()) {
    if (schema.domain().empty() || schema.domain() == kMlDomain) names.emplace(schema.domain(), schema.Name());
  }
  Schemas schemas;
  std::vector<OperatorEntry> entries;
  for (const auto& [domain, name] : names) {
    const OperatorHistory& history = schemas.Of(domain, name);
    entries.push_back({.domain = domain,
                       .name = name,
                       .history = history,
                       .rules = &RulesOf(domain, name),
                       .has_body = std::ranges::all_of(history.versions, HasSchemaBody),
                       .obstacle = ObstacleOf(name)});
  }
  return entries;
}

}  // namespace opshift
