// What is known about a value before the model runs. Internal.
#pragma once

#include <memory>
#include <optional>

#include "absl/container/inlined_vector.h"
#include "absl/functional/function_ref.h"
#include "converter/analysis/literal.h"

namespace opshift {

using Shape = absl::InlinedVector<Dim, 4>;

struct Facts {
  std::optional<int64_t> rank() const { return shape ? std::optional<int64_t>(shape->size()) : std::nullopt; }
  // The axis may count from the end.
  std::optional<int64_t> length(int64_t axis) const;
  std::optional<Ints> static_shape() const;
  std::optional<int64_t> element_count() const;

  ir::DataType type = ir::kUndefined;  // Of a tensor's elements.
  bool omitted = false;                // A function's input that this call leaves out.
  std::optional<Shape> shape;
  std::shared_ptr<const onnx::TypeProto> container;  // The whole type of a sequence, map or optional.
  std::shared_ptr<const Literal> literal;            // Filled on demand: see Analysis::Evaluate.
};

// `symbol` names each axis whose length is not a number.
Facts FactsFromType(const onnx::TypeProto& type, absl::FunctionRef<Dim(const std::string&)> symbol);
// Symbols are written as their negative numbers. Overwrites `type`, reusing its memory.
void FactsToType(const Facts& facts, onnx::TypeProto& type);
// The type without lengths or rank.
onnx::TypeProto WithoutShape(onnx::TypeProto type);

}  // namespace opshift
