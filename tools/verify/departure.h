// Follows a difference in the outputs back to where it starts.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/functional/function_ref.h"
#include "onnx/onnx_pb.h"
#include "tools/verify/verification.h"

namespace opshift::verify {

using Nodes = std::vector<const onnx::NodeProto*>;

// The nodes of `graph` that `outputs` depend on, each after those that it depends on.
Nodes Ancestors(const onnx::GraphProto& graph, const std::vector<std::string>& outputs);

// Nothing if the two models do not both have the value.
using CompareValue = absl::FunctionRef<std::optional<Comparison>(const std::string& name)>;

// The values that follow from a random one on which the models are not known to agree, and from nothing else
// that differs.
absl::flat_hash_set<std::string> ValuesLeftToChance(const Nodes& nodes,
                                                    const absl::flat_hash_set<std::string>& random_values,
                                                    CompareValue compare);

std::optional<Comparison> FirstDeparture(const Nodes& nodes, CompareValue compare);

}  // namespace opshift::verify
