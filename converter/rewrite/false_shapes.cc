#include "converter/rewrite/false_shapes.h"

#include <algorithm>

#include "ir/visit.h"

namespace opshift {
namespace {

bool IsFalse(const onnx::TensorShapeProto::Dimension& declared, Dim inferred) {
  return declared.has_dim_value() && inferred >= 0 && declared.dim_value() != inferred;
}

bool IsFalse(const onnx::TypeProto& declared, const Shape& inferred) {
  if (!declared.tensor_type().has_shape()) return false;
  const auto may_agree = [](const auto& dim, Dim length) { return !IsFalse(dim, length); };
  return !std::ranges::equal(declared.tensor_type().shape().dim(), inferred, may_agree);
}

void RetractShape(onnx::TypeProto::Tensor& declared, const Shape& inferred, bool needs_rank) {
  auto& dims = *declared.mutable_shape()->mutable_dim();
  if (dims.size() == std::ssize(inferred)) {
    for (int axis = 0; axis < dims.size(); ++axis) {
      if (IsFalse(dims[axis], inferred[axis])) dims[axis].clear_value();
    }
  } else if (needs_rank) {
    dims.Clear();
    while (dims.size() < std::ssize(inferred)) dims.Add();
  } else {
    declared.clear_shape();
  }
}

}  // namespace

void FalseShapes::Note(const ir::Value& value, const Facts& inferred) {
  if (value.declared_type() && inferred.shape && IsFalse(*value.declared_type(), *inferred.shape))
    inferred_[value.name()] = *inferred.shape;
}

std::vector<std::string> FalseShapes::Retract(ir::Model& model) const {
  std::vector<std::string> names;
  ir::ForEachGraph(model, [&](ir::Graph& graph) {
    for (auto* entries : {graph.header.mutable_value_info(), graph.header.mutable_output()}) {
      // The checker wants a shape on each of the model's outputs.
      const bool needs_rank = &graph == model.graph.get() && entries == &graph.header.output();
      for (onnx::ValueInfoProto& entry : *entries) {
        const auto found = inferred_.find(entry.name());
        if (found == inferred_.end() || !IsFalse(entry.type(), found->second)) continue;
        RetractShape(*entry.mutable_type()->mutable_tensor_type(), found->second, needs_rank);
        names.push_back(entry.name());
      }
    }
  });
  return names;
}

}  // namespace opshift
