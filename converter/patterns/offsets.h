// Turns indices into offsets in flattened data, where a plain Gather or Scatter can use them. Internal.
#pragma once

#include "converter/rewrite/idioms.h"

namespace opshift {

// 0, 1, ... along one axis of `x`, shaped to broadcast against a tensor of rank `rank`.
Value* Coordinates(Builder& b, Value* x, int64_t axis, int64_t rank);

// For GatherElements and ScatterElements: an offset among all elements of `data` for each index.
absl::StatusOr<Value*> ElementOffsets(Builder& b, Value* data, Value* indices, int64_t axis);

struct RowOffsets {
  Value* offsets;      // Shaped as the indices, without their last axis.
  int64_t fixed_axes;  // The rows are those of Flatten(data, fixed_axes).
};
// For GatherND and ScatterND.
absl::StatusOr<RowOffsets> TupleOffsets(Builder& b, Value* data, Value* indices, int64_t batch_axes);

// The whole rewrite of a GatherND node.
absl::Status GatherNdByOffsets(Builder& b);

}  // namespace opshift
