#include "converter/analysis/facts.h"

#include <algorithm>
#include <charconv>

#include "ir/tensor.h"

namespace opshift {

std::optional<int64_t> Facts::length(int64_t axis) const {
  if (!shape || axis < -*rank() || axis >= *rank()) return std::nullopt;
  const Dim dim = (*shape)[axis < 0 ? axis + *rank() : axis];
  return dim >= 0 ? std::optional(dim) : std::nullopt;
}

std::optional<Ints> Facts::static_shape() const {
  if (!shape || std::ranges::any_of(*shape, [](Dim dim) { return dim < 0; })) return std::nullopt;
  return Ints(shape->begin(), shape->end());
}

std::optional<int64_t> Facts::element_count() const { return shape ? ir::ElementCount(*shape) : std::nullopt; }

Facts FactsFromType(const onnx::TypeProto& type, absl::FunctionRef<Dim(const std::string&)> symbol) {
  Facts facts;
  if (!type.has_tensor_type()) {
    if (type.value_case() != onnx::TypeProto::VALUE_NOT_SET) facts.container = std::make_shared<onnx::TypeProto>(type);
    return facts;
  }
  const int32_t element = type.tensor_type().elem_type();
  if (element > 0 && element < ir::kDataTypeCount) facts.type = static_cast<ir::DataType>(element);
  if (!type.tensor_type().has_shape()) return facts;
  facts.shape.emplace();
  for (const auto& dim : type.tensor_type().shape().dim()) {
    facts.shape->push_back(dim.has_dim_value() && dim.dim_value() >= 0 ? dim.dim_value() : symbol(dim.dim_param()));
  }
  return facts;
}

void FactsToType(const Facts& facts, onnx::TypeProto& type) {
  if (facts.container) {
    type = *facts.container;
    return;
  }
  onnx::TypeProto::Tensor& tensor = *type.mutable_tensor_type();
  tensor.set_elem_type(facts.type);
  tensor.clear_shape();
  if (!facts.shape) return;
  onnx::TensorShapeProto& shape = *tensor.mutable_shape();
  for (const Dim dim : *facts.shape) {
    if (dim >= 0) {
      shape.add_dim()->set_dim_value(dim);
    } else {
      char text[24];
      shape.add_dim()->set_dim_param(std::string_view(text, std::to_chars(text, std::end(text), dim).ptr));
    }
  }
}

onnx::TypeProto WithoutShape(onnx::TypeProto type) {
  onnx::TypeProto* inner = &type;
  while (inner->has_sequence_type() || inner->has_optional_type()) {
    inner = inner->has_sequence_type() ? inner->mutable_sequence_type()->mutable_elem_type()
                                       : inner->mutable_optional_type()->mutable_elem_type();
  }
  if (inner->has_tensor_type()) inner->mutable_tensor_type()->clear_shape();
  return type;
}

}  // namespace opshift
