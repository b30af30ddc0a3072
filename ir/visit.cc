#include "ir/visit.h"

namespace opshift::ir {
namespace {

using TensorVisitor = absl::FunctionRef<void(Tensor&, const TensorPlace&)>;

void VisitSparse(SparseTensor& sparse, TensorPlace place, TensorVisitor visit) {
  place.sparse = &sparse;
  place.part = TensorPlace::kSparseValues;
  if (sparse.values) visit(*sparse.values, place);
  place.part = TensorPlace::kSparseIndices;
  if (sparse.indices) visit(*sparse.indices, place);
}

void VisitAttribute(const Attribute& attribute, TensorPlace place, TensorVisitor visit) {
  if (!attribute.contents) return;
  AttributeContents& contents = *attribute.contents;
  place.attribute = &attribute;
  if (contents.tensor) visit(*contents.tensor, place);
  for (Tensor& tensor : contents.tensors) visit(tensor, place);
  if (contents.sparse_tensor) VisitSparse(*contents.sparse_tensor, place, visit);
  for (SparseTensor& sparse : contents.sparse_tensors) VisitSparse(sparse, place, visit);
}

void VisitTensors(const Model& model, TensorVisitor visit) {
  ForEachGraph(model, [&](Graph& graph) {
    for (const auto& tensor : graph.initializers()) visit(*tensor, {.graph = &graph});
    for (const auto& sparse : graph.sparse_initializers()) VisitSparse(*sparse, {.graph = &graph}, visit);
    for (const Node* node = graph.first(); node; node = node->next()) {
      for (const Attribute& attribute : node->attributes)
        VisitAttribute(attribute, {.graph = &graph, .node = node}, visit);
    }
  });
  for (const auto& function : model.functions) {
    for (const Attribute& attribute : function->defaults) VisitAttribute(attribute, {}, visit);
  }
}

void VisitGraphsOf(const Attribute& attribute, absl::FunctionRef<void(Graph&)> visit) {
  if (!attribute.contents) return;
  if (attribute.graph()) ForEachGraph(*attribute.graph(), visit);
  for (const auto& graph : attribute.contents->graphs) ForEachGraph(*graph, visit);
}

void VisitOwnNodes(const Graph& graph, absl::FunctionRef<void(Node&)> visit) {
  for (Node* node = graph.first(); node; node = node->next()) visit(*node);
}

}  // namespace

void ForEachGraph(Graph& graph, absl::FunctionRef<void(Graph&)> visit) {
  visit(graph);
  for (const Node* node = graph.first(); node; node = node->next()) {
    for (const Attribute& attribute : node->attributes) VisitGraphsOf(attribute, visit);
  }
}

void ForEachGraph(const Model& model, absl::FunctionRef<void(Graph&)> visit) {
  if (model.graph) ForEachGraph(*model.graph, visit);
  for (const TrainingInfo& training : model.training) {
    if (training.initialization) ForEachGraph(*training.initialization, visit);
    if (training.algorithm) ForEachGraph(*training.algorithm, visit);
  }
  for (const auto& function : model.functions) {
    ForEachGraph(function->body, visit);
    for (const Attribute& attribute : function->defaults) VisitGraphsOf(attribute, visit);
  }
}

void ForEachNode(Graph& graph, absl::FunctionRef<void(Node&)> visit) {
  ForEachGraph(graph, [&](Graph& nested) { VisitOwnNodes(nested, visit); });
}

void ForEachNode(const Model& model, absl::FunctionRef<void(Node&)> visit) {
  ForEachGraph(model, [&](Graph& graph) { VisitOwnNodes(graph, visit); });
}

void ForEachTensor(Model& model, TensorVisitor visit) { VisitTensors(model, visit); }

void ForEachTensor(const Model& model, absl::FunctionRef<void(const Tensor&, const TensorPlace&)> visit) {
  VisitTensors(model, [&](Tensor& tensor, const TensorPlace& place) { visit(tensor, place); });
}

}  // namespace opshift::ir
