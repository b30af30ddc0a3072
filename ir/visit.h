// Walks over a whole model, in a fixed order. Internal.
#pragma once

#include "absl/functional/function_ref.h"
#include "ir/model.h"

namespace opshift::ir {

// The graph and those nested in it, outer ones first.
void ForEachGraph(Graph& graph, absl::FunctionRef<void(Graph&)> visit);
// The main graph, training graphs, function bodies and defaults, and all that they nest.
void ForEachGraph(const Model& model, absl::FunctionRef<void(Graph&)> visit);

void ForEachNode(Graph& graph, absl::FunctionRef<void(Node&)> visit);
void ForEachNode(const Model& model, absl::FunctionRef<void(Node&)> visit);

struct TensorPlace {
  enum Part { kDense, kSparseValues, kSparseIndices };

  Part part = kDense;
  const Graph* graph = nullptr;          // Null in a function's attribute default.
  const Node* node = nullptr;            // Null for an initializer or a default.
  const Attribute* attribute = nullptr;  // Null for an initializer.
  const SparseTensor* sparse = nullptr;  // Null for kDense.
};

// Every place where a tensor can live.
void ForEachTensor(Model& model, absl::FunctionRef<void(Tensor&, const TensorPlace&)> visit);
void ForEachTensor(const Model& model, absl::FunctionRef<void(const Tensor&, const TensorPlace&)> visit);

}  // namespace opshift::ir
