#include "tools/verify/departure.h"

#include <algorithm>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_cat.h"
#include "tools/verify/graph_facts.h"

namespace opshift::verify {

Nodes Ancestors(const onnx::GraphProto& graph, const std::vector<std::string>& outputs) {
  absl::flat_hash_map<std::string_view, const onnx::NodeProto*> producers;
  for (const auto& node : graph.node()) {
    for (const std::string& output : node.output()) producers[output] = &node;
  }
  // Depth first, as the file's order need not be a valid one; without recursion, as graphs are deep.
  struct Step {
    const onnx::NodeProto* node;
    bool inputs_are_done;
  };
  std::vector<Step> stack;
  const auto push = [&](std::string_view name) {
    if (const auto producer = producers.find(name); producer != producers.end())
      stack.push_back({producer->second, false});
  };
  std::for_each(outputs.rbegin(), outputs.rend(), push);
  Nodes nodes;
  absl::flat_hash_set<const onnx::NodeProto*> seen;
  while (!stack.empty()) {
    const Step step = stack.back();
    stack.pop_back();
    if (step.inputs_are_done) {
      nodes.push_back(step.node);
    } else if (seen.insert(step.node).second) {
      stack.push_back({step.node, true});
      const std::vector<std::string_view> names = UsedNames(*step.node);
      std::for_each(names.rbegin(), names.rend(), push);
    }
  }
  return nodes;
}

absl::flat_hash_set<std::string> ValuesLeftToChance(const Nodes& nodes,
                                                    const absl::flat_hash_set<std::string>& random_values,
                                                    CompareValue compare) {
  absl::flat_hash_set<std::string> by_chance, wrong_anyway;
  const auto follows_chance = [&](std::string_view name) {
    return by_chance.contains(name) || wrong_anyway.contains(name);
  };
  const auto draws_others = [&](const std::string& name) {
    if (name.empty() || !random_values.contains(name)) return false;
    const std::optional<Comparison> comparison = compare(name);
    return !comparison || comparison->outcome != Outcome::kAgree;
  };
  const auto is_wrong = [&](std::string_view name) {
    if (follows_chance(name)) return wrong_anyway.contains(name);
    const std::optional<Comparison> comparison = compare(std::string(name));
    return comparison && comparison->outcome == Outcome::kDiffer;
  };
  for (const onnx::NodeProto* node : nodes) {
    const std::vector<std::string_view> used = UsedNames(*node);
    if (!std::ranges::any_of(used, follows_chance) && !std::ranges::any_of(node->output(), draws_others)) continue;
    (std::ranges::any_of(used, is_wrong) ? wrong_anyway : by_chance)
        .insert(node->output().begin(), node->output().end());
  }
  return by_chance;
}

std::optional<Comparison> FirstDeparture(const Nodes& nodes, CompareValue compare) {
  for (const onnx::NodeProto* node : nodes) {
    for (const std::string& name : node->output()) {
      std::optional<Comparison> comparison = compare(name);
      if (!comparison || comparison->outcome == Outcome::kAgree) continue;
      absl::StrAppend(&comparison->detail, "; from the source's ", node->op_type(), " node",
                      node->name().empty() ? "" : absl::StrCat(" '", node->name(), "'"));
      return comparison;
    }
  }
  return std::nullopt;
}

}  // namespace opshift::verify
