// Which function a node calls, and the limits on calls. Internal.
#pragma once

#include <string>
#include <tuple>

#include "absl/container/flat_hash_map.h"
#include "absl/status/status.h"
#include "ir/model.h"

namespace opshift {

class CallGraph {
 public:
  static constexpr int kMaxDepth = 100;
  // Nodes, were every call written out: inference and runtimes both do that much work.
  static constexpr int64_t kMaxExpansion = 10'000'000;

  explicit CallGraph(const ir::Model& model);

  // The index in the model's functions, or -1.
  int Callee(const ir::Node& node) const;

  // Recursion is kInvalidArgument, and passing a limit is kResourceExhausted. Takes linear time.
  absl::Status CheckLimits() const;

 private:
  const ir::Model& model_;
  absl::flat_hash_map<std::tuple<std::string_view, std::string_view, std::string_view>, int> index_;
};

}  // namespace opshift
