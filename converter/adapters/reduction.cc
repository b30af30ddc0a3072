// The Reduce operators, ArgMax and ArgMin.
#include "converter/adapters/families.h"

namespace opshift {
namespace {

absl::Status AxesToInput(Builder& b) {
  Value* axes = b.IntListAsConstant("axes");
  if (b.LengthOf(axes, 0) != 0) b.SetInput(1, axes);
  b.Drop("axes");
  return absl::OkStatus();
}

// What the operator does to each element before it sums, and to the sum after.
Value* BeforeSum(Builder& b, Value* x) {
  if (b.op() == "ReduceL1") return b.Op("Abs", {x});
  return b.op() == "ReduceL2" || b.op() == "ReduceSumSquare" ? Mul(b, x, x) : x;
}

Value* AfterSum(Builder& b, Value* sum) {
  if (b.op() != "ReduceL2" && b.op() != "ReduceLogSum") return sum;
  Value* real = ir::IsInteger(b.TypeOf(sum)) ? Cast(b, sum, ir::kDouble) : sum;
  return Unwiden(b, b.Op(b.op() == "ReduceL2" ? "Sqrt" : "Log", {real}), sum);
}

bool IsBuiltOnASum(std::string_view op) {
  return op == "ReduceL1" || op == "ReduceL2" || op == "ReduceLogSum" || op == "ReduceMean" || op == "ReduceSumSquare";
}

absl::Status ThroughReduceSum(Builder& b) {
  Value* x = Widen(b, b.in(0));
  Value* sum = b.Op("ReduceSum", {BeforeSum(b, x), b.in(1)},
                    {{"keepdims", b.Int("keepdims")}, {"noop_with_empty_axes", b.Int("noop_with_empty_axes")}});
  Value* y = AfterSum(b, sum);
  if (b.op() == "ReduceMean") {
    const auto at_least_one = [&](Value* count) { return b.Op("Max", {count, b.Int64(1)}); };
    y = Div(b, y, CastLike(b, at_least_one(Div(b, b.Op("Size", {x}), at_least_one(b.Op("Size", {sum})))), y));
  }
  return b.Replace(Unwiden(b, y, b.in(0)));
}

absl::Status AxesToAttribute(Builder& b) {
  Value* x = b.in(0);
  if (b.in(1) && !b.IntsOf(b.in(1)) && IsBuiltOnASum(b.op()) && b.target() >= 13) return ThroughReduceSum(b);
  ASSIGN_OR_RETURN(const Ints axes, b.in(1) ? b.NeedInts(b.in(1), "axes") : Ints());
  if (axes.empty() && b.Int("noop_with_empty_axes")) {
    return b.Replace(b.op() == "ReduceL2" ? b.Op("Abs", {x}) : AfterSum(b, BeforeSum(b, x)));
  }
  if (!axes.empty()) b.Set("axes", axes);
  b.Drop("noop_with_empty_axes");
  b.SetInputs({x});
  return absl::OkStatus();
}

// The last of equals is the first once the axis is reversed.
absl::Status SelectFirstIndex(Builder& b) {
  if (!b.Int("select_last_index")) return absl::OkStatus();
  b.Drop("select_last_index");
  const int64_t axis = b.Int("axis");
  Value* last = Sub(b, ScalarLength(b, b.in(0), axis), b.Int64(1));
  return b.Replace(Sub(b, last, b.Again({Reverse(b, b.in(0), axis)})));
}

constexpr Rule kRules[] = {
    {.ops = "ArgMax ArgMin",
     .since = 11,
     .down = CountAxisFromFront,
     .change = "Negative axes",
     .conditions = "Down: known rank"},
    {.ops = "ArgMax ArgMin", .since = 12, .down = SelectFirstIndex, .change = "`select_last_index` appears"},
    {.ops = "ReduceL1 ReduceL2 ReduceLogSum ReduceLogSumExp ReduceMax ReduceMean ReduceMin ReduceProd ReduceSum "
            "ReduceSumSquare",
     .since = 11,
     .down = CountAxesFromFront,
     .change = "Negative axes",
     .conditions = "Down: known rank"},
    {.ops = "ReduceSum",
     .since = 13,
     .up = AxesToInput,
     .down = AxesToAttribute,
     .change = "`axes` becomes an input, and `noop_with_empty_axes` appears",
     .conditions = "Down: constant axes"},
    {.ops = "ReduceL1 ReduceL2 ReduceLogSum ReduceMean ReduceSumSquare",
     .since = 18,
     .up = AxesToInput,
     .down = AxesToAttribute,
     .change = "`axes` becomes an input, and `noop_with_empty_axes` appears",
     .conditions = "Down: run-time axes use ReduceSum, and stop at opset 13"},
    {.ops = "ReduceLogSumExp ReduceMax ReduceMin ReduceProd",
     .since = 18,
     .up = AxesToInput,
     .down = AxesToAttribute,
     .change = "`axes` becomes an input, and `noop_with_empty_axes` appears",
     .conditions = "Down: constant axes"},
};

}  // namespace

Rules ReductionRules() { return kRules; }

}  // namespace opshift
