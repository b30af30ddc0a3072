// Where, Trilu and OneHot. Multiplying by a mask would be wrong for infinity and NaN.
#include "converter/lowerings/families.h"
#include "converter/patterns/offsets.h"

namespace opshift {
namespace {

// The offset of each element of `x` among its elements.
Value* OwnOffsets(Builder& b, Value* x, int64_t rank) {
  Value* offsets = rank == 0 ? b.Int64(0) : Coordinates(b, x, 0, rank);
  for (int64_t axis = 1; axis < rank; ++axis)
    offsets = Add(b, Mul(b, offsets, ScalarLength(b, x, axis)), Coordinates(b, x, axis, rank));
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
  ASSIGN_OR_RETURN(const int64_t yes_rank, b.NeedRank(yes));
  ASSIGN_OR_RETURN(const int64_t no_rank, b.NeedRank(no));
  Value* both = b.Op("Concat", {Reshape(b, no, {-1}), Reshape(b, yes, {-1})}, {{"axis", 0}});
  Value* yes_offsets = Add(b, OwnOffsets(b, yes, yes_rank), b.Op("Size", {no}));
  return b.Replace(Take(b, both, Blend(b, condition, yes_offsets, OwnOffsets(b, no, no_rank))));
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
    {.ops = "OneHot", .lower = OneHot, .how = "Equal and Gather", .conditions = "Known rank"},
    {.ops = "Trilu", .lower = Trilu, .how = "Where, on column minus row"},
    {.ops = "Where",
     .lower = WhereWithoutWhere,
     .how = "Arithmetic for integers, else Gather",
     .conditions = "For floats, known ranks"},
};

}  // namespace

Lowerings SelectionLowerings() { return kLowerings; }

}  // namespace opshift
