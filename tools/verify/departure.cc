#include "tools/verify/departure.h"

#include <algorithm>
#include <cmath>

#include "absl/strings/str_cat.h"
#include "ir/status_macros.h"
#include "tools/verify/graph_facts.h"

namespace opshift::verify {
namespace {

using Nodes = std::vector<const onnx::NodeProto*>;

constexpr size_t kValuesPerRound = 32;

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

Tracer::Names Inputs(const onnx::NodeProto& node) {
  const std::vector<std::string_view> names = UsedNames(node);
  return {names.begin(), names.end()};
}

}  // namespace

Tracer::Tracer(const onnx::GraphProto& graph, const std::vector<Comparison>& outputs, CompareValues compare)
    : compare_(std::move(compare)) {
  Names differing;
  for (const Comparison& output : outputs) {
    examined_[output.name] = output;
    if (output.outcome == Outcome::kDiffer) differing.push_back(output.name);
  }
  nodes_ = Ancestors(graph, differing);
  for (size_t i = 0; i < nodes_.size(); ++i) {
    for (const std::string& name : nodes_[i]->output()) producers_[name] = i;
  }
  producers_.erase("");
}

absl::StatusOr<absl::flat_hash_set<std::string>> Tracer::SetChanceAside(
    const absl::flat_hash_set<std::string>& random_values) {
  RETURN_IF_ERROR(Examine({random_values.begin(), random_values.end()}));
  const auto draws_others = [&](const std::string& name) {
    return !name.empty() && random_values.contains(name) && !Has(name, Outcome::kAgree);
  };
  absl::flat_hash_set<std::string> by_chance;
  const auto follows_chance = [&](const std::string& name) { return by_chance.contains(name); };
  Nodes affected;
  Names mixed_in;
  for (const onnx::NodeProto* node : nodes_) {
    const Names inputs = Inputs(*node);
    if (!std::ranges::any_of(inputs, follows_chance) && !std::ranges::any_of(node->output(), draws_others)) continue;
    affected.push_back(node);
    std::ranges::remove_copy_if(inputs, std::back_inserter(mixed_in), follows_chance);
    by_chance.insert(node->output().begin(), node->output().end());
  }
  RETURN_IF_ERROR(Examine(mixed_in));

  for (const std::string& name : by_chance) examined_[name] = std::nullopt;
  absl::flat_hash_set<std::string> wrong_anyway;
  const auto is_wrong = [&](const std::string& name) {
    return wrong_anyway.contains(name) || Has(name, Outcome::kDiffer);
  };
  for (const onnx::NodeProto* node : affected) {
    if (std::ranges::any_of(Inputs(*node), is_wrong)) wrong_anyway.insert(node->output().begin(), node->output().end());
  }
  absl::erase_if(by_chance, is_wrong);
  return by_chance;
}

absl::StatusOr<std::optional<Comparison>> Tracer::FindDeparture(Names outputs) {
  std::optional<Comparison> departure;
  for (Names start = std::move(outputs);;) {
    Upstream upstream = WalkBack(start);
    if (upstream.earliest_difference) {
      const onnx::NodeProto& node = *nodes_[producers_.at(*upstream.earliest_difference)];
      departure = examined_.at(*upstream.earliest_difference);
      absl::StrAppend(&departure->detail, "; from the source's ", node.op_type(), " node",
                      node.name().empty() ? "" : absl::StrCat(" '", node.name(), "'"));
      start = Inputs(node);
    } else if (upstream.unexamined.empty()) {
      return departure;
    } else {
      RETURN_IF_ERROR(Examine(Sample(std::move(upstream.unexamined))));
    }
  }
}

absl::Status Tracer::Examine(const Names& names) {
  std::vector<Names> rounds;
  for (const std::string& name : names) {
    if (!producers_.contains(name) || !examined_.try_emplace(name).second) continue;
    if (rounds.empty() || rounds.back().size() == kValuesPerRound) rounds.emplace_back();
    rounds.back().push_back(name);
  }
  for (const Names& round : rounds) {
    ASSIGN_OR_RETURN(const std::vector<Comparison> comparisons, compare_(round));
    for (const Comparison& comparison : comparisons) examined_[comparison.name] = comparison;
  }
  return absl::OkStatus();
}

bool Tracer::Has(std::string_view name, Outcome outcome) const {
  const auto found = examined_.find(name);
  return found != examined_.end() && found->second && found->second->outcome == outcome;
}

// Breadth first, and not past a value that agrees.
Tracer::Upstream Tracer::WalkBack(Names names) const {
  Upstream upstream;
  absl::flat_hash_set<std::string> seen;
  size_t earliest = nodes_.size();
  for (size_t next = 0; next < names.size(); ++next) {
    const std::string name = names[next];
    const auto producer = producers_.find(name);
    if (producer == producers_.end() || !seen.insert(name).second || Has(name, Outcome::kAgree)) continue;
    if (!examined_.contains(name)) upstream.unexamined.push_back(name);
    if (Has(name, Outcome::kDiffer) && producer->second < earliest) {
      earliest = producer->second;
      upstream.earliest_difference = name;
    }
    std::ranges::copy(Inputs(*nodes_[producer->second]), std::back_inserter(names));
  }
  return upstream;
}

// The nearest few, which may end the search, and others at growing distances, which narrow it.
Tracer::Names Tracer::Sample(Names unexamined) const {
  if (unexamined.size() <= kValuesPerRound) return unexamined;
  constexpr size_t kNearest = 8, kFurther = kValuesPerRound - kNearest;
  Names sample(unexamined.begin(), unexamined.begin() + kNearest);
  std::ranges::stable_sort(unexamined, std::greater(), [&](const std::string& name) { return producers_.at(name); });
  for (size_t step = 1; step <= kFurther; ++step) {
    const double distance = std::pow(unexamined.size() - 1, static_cast<double>(step) / kFurther);
    sample.push_back(unexamined[static_cast<size_t>(distance)]);
  }
  return sample;
}

}  // namespace opshift::verify
