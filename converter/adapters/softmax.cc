// Softmax, LogSoftmax and Hardmax. Before opset 13 they work on all axes from `axis` on, and since then on one.
#include <algorithm>

#include "converter/adapters/families.h"

namespace opshift {
namespace {

// Whether the two meanings agree, because no later axis is longer than 1.
bool IsLastLongAxis(Builder& b, int64_t axis) {
  const std::optional<int64_t> rank = b.RankOf(b.in(0));
  if (!rank || axis < -*rank || axis >= *rank) return axis == -1;
  return std::ranges::all_of(Sequence(axis < 0 ? axis + *rank + 1 : axis + 1, *rank),
                             [&](int64_t later) { return b.LengthOf(b.in(0), later) == 1; });
}

absl::Status ToOneAxis(Builder& b) {
  const int64_t axis = b.Int("axis");
  if (IsLastLongAxis(b, axis)) {
    b.Set("axis", axis);
    return absl::OkStatus();
  }
  Value* x = b.in(0);
  b.Set("axis", 1);
  return b.Replace(ReshapeExactly(b, b.Again({b.Op("Flatten", {x}, {{"axis", axis}})}), ShapeOf(b, x)));
}

Value* WithoutRank(Builder& b, Value* x, int64_t axis) {
  if (b.op() == "Hardmax") {
    Value* positions = b.Op("CumSum", {Filled(b, ShapeOf(b, x), ir::kInt64, 1), b.Int64(axis)}, {{"exclusive", 1}});
    return b.Op("Equal", {positions, b.Op("ArgMax", {x}, {{"axis", axis}})});
  }
  Value* shifted = Sub(b, x, Reduce(b, "ReduceMax", x, {axis}));
  Value* powers = b.Op("Exp", {shifted});
  Value* total = Reduce(b, "ReduceSum", powers, {axis});
  return b.op() == "Softmax" ? Div(b, powers, total) : Sub(b, shifted, b.Op("Log", {total}));
}

absl::Status ToTrailingAxes(Builder& b) {
  Value* x = b.in(0);
  if (IsLastLongAxis(b, b.Int("axis"))) {
    b.Set("axis", b.Int("axis"));
    return absl::OkStatus();
  }
  const std::optional<int64_t> rank = b.RankOf(x);
  if (!rank) {
    Value* y = WithoutRank(b, Widen(b, x), b.Int("axis"));
    return b.Replace(b.op() == "Hardmax" ? CastLike(b, y, x) : Unwiden(b, y, x));
  }
  ASSIGN_OR_RETURN(const int64_t axis, b.NeedAxis(x, b.Int("axis")));
  b.Set("axis", *rank - 1);
  return b.Replace(MoveAxis(b, b.Again({MoveAxis(b, x, *rank, axis, *rank - 1)}), *rank, *rank - 1, axis));
}

constexpr Rule kRules[] = {
    {.ops = "Hardmax LogSoftmax Softmax",
     .since = 11,
     .down = CountAxisFromFront,
     .change = "Negative axes",
     .conditions = "Down: known rank"},
    {.ops = "Hardmax LogSoftmax Softmax",
     .since = 13,
     .up = ToOneAxis,
     .down = ToTrailingAxes,
     .change = "Works on one axis, by default the last, instead of all from `axis` on"},
};

}  // namespace

Rules SoftmaxRules() { return kRules; }

}  // namespace opshift
