// Operators that make a tensor of a given shape.
#include <algorithm>

#include "converter/lowerings/families.h"
#include "converter/patterns/filling.h"

namespace opshift {
namespace {

// The oldest Loop must carry a value, so it carries the count.
Value* CountInLoop(Builder& b, Value* count) {
  Value* always = b.Scalar(ir::kBool, 1);
  ir::Graph* body = b.Subgraph({b.FactsOf(count), b.FactsOf(always), b.FactsOf(count)},
                               [](ValueSpan in) { return Values{in[1], in[2], in[0]}; });
  return Reshape(b, b.Emit("", kDialect, "Loop", {count, always, count}, {{"body", body}}, 2)[1], {-1});
}

absl::Status Range(Builder& b) {
  ASSIGN_OR_RETURN(const DataType type, b.NeedType(b.in(0)));
  const DataType wide = ir::IsFloating(type) ? type : ir::kInt64;
  const auto scalar = [&](size_t input) { return Reshape(b, Cast(b, b.in(input), wide), {}); };
  Value *start = scalar(0), *limit = scalar(1), *step = scalar(2);
  const auto is = [&](const Value* v, double number) {
    return b.ConstantOf(v) && b.ConstantOf(v)->numbers().at(0) == number;
  };

  Value* count = is(start, 0) ? limit : Sub(b, limit, start);
  if (ir::IsFloating(type)) {
    count = Cast(b, b.Op("Ceil", {Div(b, Cast(b, count, ir::kDouble), Cast(b, step, ir::kDouble))}), ir::kInt64);
  } else if (!is(step, 1)) {
    // Rounds away from 0 by adding all but one of a step.
    count = Div(b, Add(b, count, Sub(b, step, Div(b, step, b.Op("Abs", {step})))), step);
  }
  if (!IsNonNegative(b, count)) count = b.Op("Max", {count, b.Int64(0)});

  Value* y = nullptr;
  if (const std::optional<Ints> known = b.IntsOf(count); known && known->at(0) <= Analysis::kReadLimit) {
    const Literal *first = b.ConstantOf(start), *stride = b.ConstantOf(step);
    if (first && stride && !ir::IsFloating(type)) {
      Ints values = Sequence(0, known->at(0));
      for (int64_t& value : values) value = first->ints().at(0) + value * stride->ints().at(0);
      return b.Replace(b.Const(Literal::OfInts(type, *known, values)));
    }
    y = Iota(b, count);
  } else if (b.target() >= 9) {
    y = Reshape(b, b.Op("NonZero", {Filled(b, Unsqueeze(b, count, {0}), ir::kBool, 1)}), {-1});
  } else {
    y = CountInLoop(b, count);
  }
  y = Cast(b, y, wide);
  if (!is(step, 1)) y = Mul(b, y, step);
  return b.Replace(Cast(b, is(start, 0) ? y : Add(b, y, start), type));
}

// An axis of length 1 repeats as often as the shape says, and any other once.
absl::Status Expand(Builder& b) {
  ASSIGN_OR_RETURN(const int64_t have, b.NeedRank(b.in(0)));
  ASSIGN_OR_RETURN(const int64_t given, b.NeedLength(b.in(1), 0));
  if (given > kMaxRank) return Malformed("its shape is too long");
  const int64_t rank = std::max(have, given);
  if (given == 0) return b.Replace(b.in(0));
  Value *x = Unsqueeze(b, b.in(0), Sequence(0, rank - have)), *one = b.Int64(1);
  Value* repeats = Concat(b, {b.Int64s(Ints(rank - given, 1)), b.in(1)});
  if (b.FactsOf(x).element_count() != 1) {
    repeats = Add(b, Mul(b, Cast(b, b.Op("Equal", {ShapeOf(b, x), one}), ir::kInt64), Sub(b, repeats, one)), one);
  }
  return b.Replace(b.IntsOf(repeats) == Ints(rank, 1) ? x : b.Op("Tile", {x, repeats}));
}

absl::Status EyeLike(Builder& b) {
  Value* x = b.in(0);
  Value* diagonal = Add(b, Unsqueeze(b, Iota(b, ScalarLength(b, x, 0)), {1}), b.Int64(b.Int("k")));
  Value* eye = b.Op("Equal", {diagonal, Iota(b, ScalarLength(b, x, 1))});
  return b.Replace(b.Has("dtype") ? Cast(b, eye, static_cast<DataType>(b.Int("dtype"))) : CastLike(b, eye, x));
}

constexpr Lowering kLowerings[] = {
    {.ops = "ConstantOfShape", .lower = FillByExpanding, .how = "Expand"},
    {.ops = "Expand", .lower = Expand, .how = "Tile", .conditions = "Known ranks"},
    {.ops = "EyeLike", .lower = EyeLike, .how = "Equal of row and column numbers"},
    {.ops = "Range",
     .lower = Range,
     .from = 11,
     .how = "A constant; for a run-time length NonZero of ones, or below opset 9 a Loop"},
};

}  // namespace

Lowerings GeneratorLowerings() { return kLowerings; }

}  // namespace opshift
