// Finds the nodes that draw random numbers, and makes two models draw the same ones.
#pragma once

#include <set>
#include <string>

#include "absl/container/flat_hash_set.h"
#include "onnx/onnx_pb.h"

namespace opshift::verify {

struct Randomness {
  std::set<std::string> operators;
  // The main graph's values whose node draws, itself or in a subgraph or function.
  absl::flat_hash_set<std::string> values;
};

// Gives each such node that lacks a seed one that follows from its output's name, which conversion keeps.
Randomness SeedRandomNodes(onnx::ModelProto& model);

}  // namespace opshift::verify
