// Names that nothing in a model has yet. Internal.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "absl/container/flat_hash_set.h"
#include "ir/model.h"

namespace opshift::ir {

// A fresh name ends in "__" and a number that ends no value, node or function name in any scope. Only those
// numbers are remembered, not the names.
class NameSource {
 public:
  explicit NameSource(const Model& model);
  // For a function's body, whose names are its own.
  explicit NameSource(Graph& body);

  std::string Fresh(std::string_view hint);
  // The hint in a name that Fresh made; any other name unchanged.
  static std::string_view Stem(std::string_view name);

 private:
  void Reserve(const Graph& graph);
  void Reserve(std::string_view name);

  absl::flat_hash_set<uint64_t> taken_;
  uint64_t last_ = 0;
};

}  // namespace opshift::ir
