#include "converter/rewrite/sweep.h"

#include <algorithm>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"

namespace opshift {

void Sweep(std::vector<ir::Value*> candidates, absl::FunctionRef<bool(const ir::Value*)> pinned) {
  const auto needed = [&](const ir::Value* value) { return value && (value->is_used() || pinned(value)); };
  absl::flat_hash_set<const ir::Value*> seen;
  absl::flat_hash_map<ir::Graph*, std::vector<ir::Value*>> dead;
  const auto bury = [&](ir::Value* value) {
    if (value && seen.insert(value).second) dead[value->graph()].push_back(value);
  };
  while (!candidates.empty()) {
    ir::Value* value = candidates.back();
    candidates.pop_back();
    if (!value || needed(value) || value->sparse_initializer() || (value->is_input() && !value->initializer()))
      continue;
    ir::Node* node = value->producer();
    if (!node) {
      bury(value);
      continue;
    }
    // An operator of another domain might do more than compute its outputs.
    if (!node->domain().empty() || std::ranges::any_of(node->outputs(), needed)) continue;
    candidates.insert(candidates.end(), node->inputs().begin(), node->inputs().end());
    std::ranges::for_each(node->outputs(), bury);
    node->graph()->Remove(node);
  }
  for (auto& [graph, values] : dead) {
    graph->RemoveValueInfo(values);
    std::erase_if(values, [](const ir::Value* value) { return !value->initializer(); });
    if (!values.empty()) graph->RemoveInitializers(values);
  }
}

}  // namespace opshift
