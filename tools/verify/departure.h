// Follows a difference in the outputs back to where it starts.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/status/statusor.h"
#include "onnx/onnx_pb.h"
#include "tools/verify/verification.h"

namespace opshift::verify {

// All of a model's intermediate values together can take many times the memory of a plain run. So this asks for
// a few at a time, each time at the cost of running both models, and chooses them so as to need few rounds.
class Tracer {
 public:
  using Names = std::vector<std::string>;
  // Compares those of the values that both models have.
  using CompareValues = std::function<absl::StatusOr<std::vector<Comparison>>(const Names&)>;

  // `graph` is the source's, and `outputs` are the comparisons of its outputs.
  Tracer(const onnx::GraphProto& graph, const std::vector<Comparison>& outputs, CompareValues compare);

  // The values that follow from a random one on which the models are not known to agree, and from nothing else
  // that differs. FindDeparture then takes no notice of them.
  absl::StatusOr<absl::flat_hash_set<std::string>> SetChanceAside(
      const absl::flat_hash_set<std::string>& random_values);

  // A value that differs although its node's inputs do not, on the way to one of `outputs`.
  absl::StatusOr<std::optional<Comparison>> FindDeparture(Names outputs);

 private:
  struct Upstream {
    Names unexamined;  // Nearest first.
    std::optional<std::string> earliest_difference;
  };

  absl::Status Examine(const Names& names);
  bool Has(std::string_view name, Outcome outcome) const;
  Upstream WalkBack(Names names) const;
  Names Sample(Names unexamined) const;

  CompareValues compare_;
  // Those that the differing outputs depend on, each after those that it depends on.
  std::vector<const onnx::NodeProto*> nodes_;
  absl::flat_hash_map<std::string, size_t> producers_;  // Into nodes_.
  // Nothing for a value that cannot be compared.
  absl::flat_hash_map<std::string, std::optional<Comparison>> examined_;
};

}  // namespace opshift::verify
