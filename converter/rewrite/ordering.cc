#include "converter/rewrite/ordering.h"

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_cat.h"
#include "ir/status_macros.h"
#include "ir/visit.h"

namespace opshift {
namespace {

constexpr uint32_t kComputed = UINT32_MAX;

bool InOrder(const ir::Graph& graph) {
  const auto ready = [](const ir::Value* value) { return !value || !value->producer() || value->slot == kComputed; };
  for (const ir::Node* node = graph.first(); node; node = node->next()) {
    if (!std::ranges::all_of(node->inputs(), ready)) return false;
    for (const ir::Graph* nested : node->subgraphs()) {
      if (!InOrder(*nested)) return false;
    }
    for (const ir::Value* output : node->outputs()) {
      if (output) output->slot = kComputed;
    }
  }
  return std::ranges::all_of(graph.outputs(), ready);
}

// The nodes of its own graph that a node reads, directly or from inside its subgraphs.
std::vector<ir::Node*> Dependencies(const ir::Node& node) {
  std::vector<ir::Node*> producers;
  const auto add = [&](absl::Span<ir::Value* const> values) {
    for (const ir::Value* value : values) {
      if (value && value->producer() && value->graph() == node.graph()) producers.push_back(value->producer());
    }
  };
  add(node.inputs());
  for (ir::Graph* subgraph : node.subgraphs()) {
    ir::ForEachGraph(*subgraph, [&](ir::Graph& nested) { add(nested.outputs()); });
    ir::ForEachNode(*subgraph, [&](ir::Node& inner) { add(inner.inputs()); });
  }
  std::ranges::reverse(producers);
  return producers;
}

absl::Status Sort(ir::Graph& graph) {
  std::vector<ir::Node*> order;
  absl::flat_hash_map<const ir::Node*, bool> placed;  // False while on the stack.
  std::vector<std::pair<ir::Node*, std::vector<ir::Node*>>> stack;
  for (ir::Node* root = graph.first(); root; root = root->next()) {
    if (placed.try_emplace(root, false).second) stack.emplace_back(root, Dependencies(*root));
    while (!stack.empty()) {
      auto& [node, waiting] = stack.back();
      if (waiting.empty()) {
        placed[order.emplace_back(node)] = true;
        stack.pop_back();
        continue;
      }
      ir::Node* next = waiting.back();
      waiting.pop_back();
      if (const auto [entry, added] = placed.try_emplace(next, false); added) {
        stack.emplace_back(next, Dependencies(*next));
      } else if (!entry->second) {
        return absl::InvalidArgumentError(absl::StrCat("graph '", graph.name(), "' has a cycle through ",
                                                       next->op_type(), " node '", next->label(), "'"));
      }
    }
  }
  for (ir::Node* node : order) graph.Move(node, nullptr);
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<bool> SortNodes(ir::Model& model) {
  absl::Status status;
  ir::ForEachGraph(model, [&](ir::Graph& graph) {
    for (const ir::Value& value : graph.values()) {
      value.slot = 0;
      if (value.is_defined() || !value.is_used() || !status.ok()) continue;
      status = absl::InvalidArgumentError(absl::StrCat("value '", value.name(), "' is used, but nothing defines it"));
    }
  });
  RETURN_IF_ERROR(status);
  bool in_order = InOrder(*model.graph);
  for (const auto& function : model.functions) in_order = in_order && InOrder(function->body);
  for (const ir::TrainingInfo& training : model.training) {
    for (const auto* graph : {&training.initialization, &training.algorithm})
      in_order = in_order && (!*graph || InOrder(**graph));
  }
  if (!in_order) ir::ForEachGraph(model, [&](ir::Graph& graph) { status.Update(Sort(graph)); });
  RETURN_IF_ERROR(status);
  return !in_order;
}

}  // namespace opshift
