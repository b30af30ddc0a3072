#include "converter/check/aftermath.h"

#include <algorithm>

#include "ir/visit.h"

namespace opshift::check {

void AddAftermath(const ir::Model& model, Findings& findings) {
  absl::flat_hash_set<std::string_view> faulty;
  for (const Fault& fault : findings.faults) {
    if (fault.kind == Fault::kInference) faulty.insert(fault.subject);
  }
  if (faulty.empty()) return;
  // A fault of no node, such as an initializer of another shape than it declares, ends inference before it begins.
  const bool everywhere = faulty.contains("");
  const auto is_suspect = [&](const ir::Value* value) { return value && findings.unjudged.contains(value->name()); };
  ir::ForEachNode(model, [&](const ir::Node& node) {
    if (!everywhere && !faulty.contains(node.label()) && std::ranges::none_of(node.inputs(), is_suspect)) return;
    findings.unjudged.insert(node.label());
    for (const ir::Value* output : node.outputs()) {
      if (output) findings.unjudged.insert(output->name());
    }
  });
}

}  // namespace opshift::check
