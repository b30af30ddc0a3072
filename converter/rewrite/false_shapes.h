// Declared shapes that the source's own nodes disprove. Internal.
#pragma once

#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "converter/analysis/facts.h"
#include "ir/model.h"

namespace opshift {

// An old opset's inference is often too weak to notice one, so the source passes the strict check and the result does
// not. They are noted before a node is rewritten, so that a rewrite's mistake cannot pass for one.
class FalseShapes {
 public:
  // Keeps the value if its declared shape and the inferred one cannot both hold.
  void Note(const ir::Value& value, const Facts& inferred);
  bool empty() const { return inferred_.empty(); }

  // Takes the false parts out of the declarations, and adds no length. Returns the names, in the model's order.
  std::vector<std::string> Retract(ir::Model& model) const;

 private:
  // By name, since a rewrite may replace the value. A namesake in another subgraph can only lose detail.
  absl::flat_hash_map<std::string, Shape> inferred_;
};

}  // namespace opshift
