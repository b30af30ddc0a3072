// CumSum and CumProd. A triangular MatMul would be shorter, but wrong for infinity and NaN.
#include "converter/lowerings/families.h"

namespace opshift {
namespace {

Value* Combine(Builder& b, Value* x, Value* y) { return b.op() == "CumSum" ? Add(b, x, y) : Mul(b, x, y); }

// Each round doubles how far back every element reaches.
Value* ByDoubling(Builder& b, Value* x, int64_t axis, int64_t length) {
  for (int64_t reach = 1; reach < length && reach <= INT64_MAX / 2; reach *= 2) {
    x = Concat(b,
               {Slice(b, x, axis, 0, reach),
                Combine(b, Slice(b, x, axis, reach, length), Slice(b, x, axis, 0, length - reach))},
               axis);
  }
  return x;
}

Value* ByScan(Builder& b, Value* start, Value* x, int64_t rank, int64_t axis) {
  const Facts slice = {.type = b.TypeOf(x), .shape = b.FactsOf(start).shape};
  ir::Graph* body = b.Subgraph({slice, slice}, [&](ValueSpan in) { return Values(2, Combine(b, in[0], in[1])); });
  // Scan could move the axis itself, but there onnxruntime crashes on an empty tensor.
  const Values inputs = {start, MoveAxis(b, x, rank, axis, 0)};
  return MoveAxis(b, b.Emit("", kDialect, "Scan", inputs, {{"body", body}, {"num_scan_inputs", 1}}, 2)[1], rank, 0,
                  axis);
}

absl::Status Accumulate(Builder& b) {
  ASSIGN_OR_RETURN(const Ints given, b.NeedInts(b.in(1), "axis"));
  ASSIGN_OR_RETURN(const int64_t axis, b.NeedAxis(b.in(0), given.at(0)));
  ASSIGN_OR_RETURN(const DataType type, b.NeedType(b.in(0)));
  const bool exclusive = b.Int("exclusive") != 0, reverse = b.Int("reverse") != 0;
  Value* x = Widen(b, b.in(0));
  if (reverse) x = Reverse(b, x, axis);

  Value* one_slice = Concat(b, {ShapeOf(b, x, 0, axis), b.Int64s({1}), ShapeOf(b, x, axis + 1, kToEnd)});
  Value* neutral = Filled(b, one_slice, b.TypeOf(x), b.op() == "CumSum" ? 0 : 1);
  if (const std::optional<int64_t> length = b.LengthOf(x, axis)) {
    x = ByDoubling(b, exclusive ? Slice(b, Concat(b, {neutral, x}, axis), axis, 0, *length) : x, axis, *length);
  } else {
    ASSIGN_OR_RETURN(const int64_t rank, b.NeedRank(x));  // onnxruntime runs no Scan without.
    // The extra first slice also keeps the Scan from being empty, which runtimes reject.
    x = ByScan(b, Squeeze(b, neutral, {axis}), Concat(b, {neutral, x}, axis), rank, axis);
    x = exclusive ? Slice(b, x, axis, 0, -1) : Slice(b, x, axis, 1, kToEnd);
  }
  return b.Replace(Cast(b, reverse ? Reverse(b, x, axis) : x, type));
}

constexpr Lowering kLowerings[] = {
    {.ops = "CumProd CumSum",
     .lower = Accumulate,
     .how = "log2(length) rounds of Slice, Concat and Add or Mul; a Scan for a run-time length",
     .conditions = "A constant axis, and a known rank"},
};

}  // namespace

Lowerings CumulativeLowerings() { return kLowerings; }

}  // namespace opshift
