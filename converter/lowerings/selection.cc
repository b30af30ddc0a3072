// Where, Trilu and OneHot. Multiplying by a mask would be wrong for infinity and NaN.
#include <algorithm>

#include "converter/lowerings/families.h"
#include "converter/patterns/offsets.h"

namespace opshift {
namespace {

// The offset of each element of `x` in a list that has it from `first` on.
Value* OwnOffsets(Builder& b, Value* x, const Ints& shape, int64_t first) {
  Value* offsets = b.Int64(first);
  for (int64_t axis = std::ssize(shape) - 1, stride = 1; axis >= 0; stride *= shape[axis--]) {
    offsets = Add(b, offsets, Mul(b, Coordinates(b, x, axis, std::ssize(shape)), b.Int64(stride)));
  }
  return offsets;
}

// Exact in integers, which wrap around.
Value* Blend(Builder& b, Value* condition, Value* yes, Value* no) {
  return Add(b, no, Mul(b, Cast(b, condition, ir::kInt64), Sub(b, yes, no)));
}

absl::Status WhereWithoutWhere(Builder& b) {
  Value *condition = b.in(0), *yes = b.in(1), *no = b.in(2);
  ASSIGN_OR_RETURN(const DataType type, b.NeedType(yes));
  if (ir::IsInteger(type) || type == ir::kBool) {
    return b.Replace(Cast(b, Blend(b, condition, Cast(b, yes, ir::kInt64), Cast(b, no, ir::kInt64)), type));
  }
  ASSIGN_OR_RETURN(const Ints yes_shape, b.NeedShape(yes));
  ASSIGN_OR_RETURN(const Ints no_shape, b.NeedShape(no));
  if (std::max(Product(yes_shape), Product(no_shape)) > INT64_MAX / 2) return Malformed("an input is too large");
  Value* both = b.Op("Concat", {Reshape(b, no, {-1}), Reshape(b, yes, {-1})}, {{"axis", 0}});
  return b.Replace(Take(
      b, both, Blend(b, condition, OwnOffsets(b, yes, yes_shape, Product(no_shape)), OwnOffsets(b, no, no_shape, 0))));
}

absl::Status Trilu(Builder& b) {
  Value* x = b.in(0);
  const bool upper = b.Int("upper") != 0;
  Value* columns = Iota(b, ScalarLength(b, x, -1));
  Value* rows = Unsqueeze(b, Iota(b, ScalarLength(b, x, -2)), {1});
  Value *above = Sub(b, columns, rows), *k = b.in(1) ? Reshape(b, b.in(1), {}) : b.Int64(0);
  // Integers compare only from opset 9.
  if (b.target() < 9) {
    above = Cast(b, above, ir::kFloat);
    k = Cast(b, k, ir::kFloat);
  }
  Value* dropped = upper ? Less(b, above, k) : Greater(b, above, k);
  // onnxruntime has no Where for bool.
  if (b.TypeOf(x) == ir::kBool) return b.Replace(b.Op("And", {x, b.Op("Not", {dropped})}));
  return b.Replace(Where(b, dropped, Like(b, x, 0), x));
}

absl::Status OneHot(Builder& b) {
  ASSIGN_OR_RETURN(const int64_t rank, b.NeedRank(b.in(0)));
  ASSIGN_OR_RETURN(const int64_t axis, b.NeedAxis(b.in(0), b.Int("axis"), 1));
  Value* depth = Reshape(b, Cast(b, b.in(1), ir::kInt64), {});
  Value* indices = Unsqueeze(b, WrapIndices(b, Cast(b, b.in(0), ir::kInt64), depth), {axis});
  Value* hot = b.Op("Equal", {indices, Unsqueeze(b, Iota(b, depth), Sequence(1, rank + 1 - axis))});
  return b.Replace(Take(b, b.in(2), Cast(b, hot, ir::kInt64)));
}

constexpr Lowering kLowerings[] = {
    {.ops = "OneHot", .lower = OneHot, .how = "Equal and Gather", .conditions = "A constant depth and a known rank"},
    {.ops = "Trilu", .lower = Trilu, .how = "Where, on column minus row"},
    {.ops = "Where",
     .lower = WhereWithoutWhere,
     .how = "Arithmetic for integers, else Gather",
     .conditions = "For floats, values of fixed shapes"},
};

}  // namespace

Lowerings SelectionLowerings() { return kLowerings; }

}  // namespace opshift
