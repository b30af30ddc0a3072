// Short patterns of nodes that many rules write. Each leaves out a node that would do nothing. Internal.
#pragma once

#include "converter/rewrite/builder.h"

namespace opshift {

inline constexpr int64_t kToEnd = INT64_MAX;
// Bounds the work that a malformed axis or length can ask for.
inline constexpr int64_t kMaxRank = 1024;

// from, from + 1, ..., to - 1.
Ints Sequence(int64_t from, int64_t to);
int64_t Product(absl::Span<const int64_t> values);
bool AllEqual(absl::Span<const int64_t> values, int64_t value);

inline Value* Add(Builder& b, Value* x, Value* y) { return b.OpAt(14, "Add", {x, y}); }
inline Value* Sub(Builder& b, Value* x, Value* y) { return b.OpAt(14, "Sub", {x, y}); }
inline Value* Mul(Builder& b, Value* x, Value* y) { return b.OpAt(14, "Mul", {x, y}); }
inline Value* Div(Builder& b, Value* x, Value* y) { return b.OpAt(14, "Div", {x, y}); }
inline Value* Less(Builder& b, Value* x, Value* y) { return b.Op("Less", {x, y}); }
inline Value* Greater(Builder& b, Value* x, Value* y) { return b.Op("Greater", {x, y}); }
inline Value* Where(Builder& b, Value* condition, Value* yes, Value* no) {
  return b.OpAt(16, "Where", {condition, yes, no});
}

Value* Cast(Builder& b, Value* x, DataType type);
// To the element type of `model`. Where that is unknown, it takes opset 15.
Value* CastLike(Builder& b, Value* x, Value* model);
// A scalar of the element type of `model`. Where that is unknown, below opset 15 only 0 suits integers too.
Value* Like(Builder& b, Value* model, double value);
// 16-bit floats as float32, in which runtimes compute them; other types as they are.
Value* Widen(Builder& b, Value* x);
// Takes `y`, computed from Widen(x), back to the type of `x`.
Value* Unwiden(Builder& b, Value* y, Value* x);

// The shapes are 1-D int64.
Value* ShapeOf(Builder& b, Value* x);
Value* ShapeOf(Builder& b, Value* x, int64_t from, int64_t to);
Value* Length(Builder& b, Value* x, int64_t axis);
Value* ScalarLength(Builder& b, Value* x, int64_t axis);
// 0, 1, ..., count - 1 as int64, from a count with one element.
Value* Iota(Builder& b, Value* count);

// In `shape`, 0 copies the input's length and -1 takes what is left.
Value* Reshape(Builder& b, Value* x, absl::Span<const int64_t> shape);
// Here 0 means 0, so it is right for empty tensors too.
Value* ReshapeExactly(Builder& b, Value* x, Value* shape);
Value* Unsqueeze(Builder& b, Value* x, absl::Span<const int64_t> axes);
Value* Squeeze(Builder& b, Value* x, absl::Span<const int64_t> axes);
Value* Transpose(Builder& b, Value* x, Ints perm);
// Takes the axis out and puts it back at `to`.
Value* MoveAxis(Builder& b, Value* x, int64_t rank, int64_t from, int64_t to);
Value* Slice(Builder& b, Value* x, int64_t axis, int64_t from, int64_t to, int64_t step = 1);
Value* Slice(Builder& b, Value* x, int64_t axis, Value* from, Value* to);
Value* Reverse(Builder& b, Value* x, int64_t axis);
Value* Concat(Builder& b, ValueSpan parts, int64_t axis = 0);
Value* Gather(Builder& b, Value* x, Value* indices, int64_t axis = 0);
// A Gather whose indices are not negative, which opsets below 11 take as it is.
Value* Take(Builder& b, Value* x, Value* indices, int64_t axis = 0);
// `op` is any of the Reduce operators. No axes means all.
Value* Reduce(Builder& b, std::string_view op, Value* x, const Ints& axes, bool keep_axes = true);
Value* Filled(Builder& b, Value* shape, DataType type, double value);
// `pads` holds the begins of all axes, then their ends.
Value* Pad(Builder& b, Value* x, absl::Span<const int64_t> pads, double value = 0);

// The lowest finite value of a plain number type, or the highest.
Value* Extreme(Builder& b, DataType type, bool highest = false);

// The axes counted from the front, as by Builder::NeedAxis.
absl::StatusOr<Ints> NeedAxes(Builder& b, const Value* x, Ints axes, int64_t more = 0);
// Rules for opsets below 11, where the attribute `axis` or `axes` cannot be negative.
absl::Status CountAxisFromFront(Builder& b);
absl::Status CountAxesFromFront(Builder& b);
// Puts `why` before the reason of a refusal.
absl::Status Because(std::string_view why, const absl::Status& status);

// Whether the axes are provably of one length. They may count from the end.
bool SameLength(Builder& b, const Value* x, int64_t x_axis, const Value* y, int64_t y_axis);
bool SameShape(Builder& b, const Value* x, const Value* y);
// For lengths and indices: it assumes that their sums and products do not overflow.
bool IsNonNegative(Builder& b, const Value* x);
// Adds `length`, which broadcasts against them, to the negative indices. The result is int64 if it changes.
Value* WrapIndices(Builder& b, Value* indices, Value* length);

}  // namespace opshift
