#include "converter/patterns/offsets.h"

namespace opshift {
namespace {

// One step of Horner's rule. `offset` is null before the first axis.
Value* AppendCoordinate(Builder& b, Value* offset, Value* data, int64_t axis, Value* coordinate) {
  coordinate = Cast(b, coordinate, ir::kInt64);
  return offset ? Add(b, Mul(b, offset, ScalarLength(b, data, axis)), coordinate) : coordinate;
}

}  // namespace

Value* Coordinates(Builder& b, Value* x, int64_t axis, int64_t rank) {
  return Unsqueeze(b, Iota(b, ScalarLength(b, x, axis)), Sequence(1, rank - axis));
}

absl::StatusOr<Value*> ElementOffsets(Builder& b, Value* data, Value* indices, int64_t axis) {
  Value* ranked = b.RankOf(data) ? data : indices;
  ASSIGN_OR_RETURN(const int64_t rank, b.NeedRank(ranked));
  ASSIGN_OR_RETURN(axis, b.NeedAxis(ranked, axis));
  Value* offset = nullptr;
  for (int64_t at = 0; at < rank; ++at) {
    Value* coordinate =
        at == axis ? WrapIndices(b, indices, ScalarLength(b, data, at)) : Coordinates(b, indices, at, rank);
    offset = AppendCoordinate(b, offset, data, at, coordinate);
  }
  return offset;
}

absl::StatusOr<RowOffsets> TupleOffsets(Builder& b, Value* data, Value* indices, int64_t batch_axes) {
  ASSIGN_OR_RETURN(const int64_t rank, b.NeedRank(indices));
  ASSIGN_OR_RETURN(const int64_t width, b.NeedLength(indices, -1));
  if (width < 1 || width > kMaxRank || batch_axes > kMaxRank || batch_axes < 0 || batch_axes >= rank ||
      batch_axes + width > b.RankOf(data).value_or(kMaxRank)) {
    return Malformed("its indices do not fit the rank of its data");
  }
  Value* offset = nullptr;
  for (int64_t axis = 0; axis < batch_axes; ++axis) {
    offset = AppendCoordinate(b, offset, data, axis, Coordinates(b, indices, axis, rank - 1));
  }
  for (int64_t i = 0; i < width; ++i) {
    Value* index = Gather(b, indices, b.Int64(i), rank - 1);
    offset =
        AppendCoordinate(b, offset, data, batch_axes + i, WrapIndices(b, index, ScalarLength(b, data, batch_axes + i)));
  }
  return RowOffsets{offset, batch_axes + width};
}

absl::Status GatherNdByOffsets(Builder& b) {
  Value* data = b.in(0);
  ASSIGN_OR_RETURN(const RowOffsets rows, TupleOffsets(b, data, b.in(1), b.Int("batch_dims")));
  if (rows.fixed_axes == 1) return b.Replace(Take(b, data, rows.offsets));
  if (rows.fixed_axes == b.RankOf(data)) return b.Replace(Take(b, Reshape(b, data, {-1}), rows.offsets));
  Value* taken = Take(b, b.Op("Flatten", {data}, {{"axis", rows.fixed_axes}}), rows.offsets);
  Value* shape = Concat(b, {ShapeOf(b, b.in(1), 0, -1), ShapeOf(b, data, rows.fixed_axes, kToEnd)});
  return b.Replace(ReshapeExactly(b, taken, shape));
}

}  // namespace opshift
