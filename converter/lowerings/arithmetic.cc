// Comparisons, rounding and other arithmetic on single elements.
#include "converter/lowerings/families.h"

namespace opshift {
namespace {

absl::Status CastToKnownType(Builder& b) {
  ASSIGN_OR_RETURN(const DataType type, b.NeedType(b.in(1)));
  // Without a Cast to rename, the node's own output needs no copy either.
  if (b.TypeOf(b.in(0)) == type && !b.out(0)->is_output()) {
    b.Redirect(0, b.in(0));
    return b.Replace(Values{});
  }
  return b.Replace(Cast(b, b.in(0), type));
}

absl::Status OrEqual(Builder& b) {
  Value *x = b.in(0), *y = b.in(1);
  const bool greater = b.op() == "GreaterOrEqual";
  // With NaN, "not less" would be true.
  if (ir::IsInteger(b.TypeOf(x))) return b.Replace(b.Op("Not", {greater ? Less(b, x, y) : Greater(b, x, y)}));
  return b.Replace(b.Op("Or", {greater ? Greater(b, x, y) : Less(b, x, y), b.Op("Equal", {x, y})}));
}

// Adding and taking away 2^mantissa would be shorter, but compilers simplify that to x.
absl::Status Round(Builder& b) {
  Value* x = Widen(b, b.in(0));
  Value *half = Like(b, x, 0.5), *size = b.Op("Abs", {x});
  Value* floor = b.Op("Floor", {size});
  Value *fraction = Sub(b, size, floor), *halved = Mul(b, floor, half);
  Value* odd = Greater(b, halved, b.Op("Floor", {halved}));
  Value* up = b.Op("Or", {Greater(b, fraction, half), b.Op("And", {odd, b.Op("Not", {Less(b, fraction, half)})})});
  Value* sign = Sub(b, Like(b, x, 1), Mul(b, CastLike(b, Less(b, x, Like(b, x, 0)), x), Like(b, x, 2)));
  return b.Replace(Unwiden(b, Mul(b, Add(b, floor, CastLike(b, up, x)), sign), b.in(0)));
}

absl::Status Mod(Builder& b) {
  ASSIGN_OR_RETURN(const DataType type, b.NeedType(b.in(0)));
  if (!ir::IsInteger(type)) return Refuse("older operators cannot give the exact remainder of floats");
  Value *x = b.in(0), *divisor = b.in(1);
  Value* rest = Sub(b, x, Mul(b, Div(b, x, divisor), divisor));
  if (b.Int("fmod") || ir::IsUnsigned(type)) return b.Replace(rest);
  // Div truncates, and the remainder must have the divisor's sign.
  const auto real = [&](Value* v) { return Cast(b, v, ir::kFloat); };
  Value* opposed = Less(b, Mul(b, real(rest), real(divisor)), b.Scalar(ir::kFloat, 0));
  return b.Replace(Add(b, rest, Mul(b, Cast(b, opposed, type), divisor)));
}

absl::Status IsInf(Builder& b) {
  Value* x = Widen(b, b.in(0));
  ASSIGN_OR_RETURN(const DataType type, b.NeedType(x));
  Value* above = b.Int("detect_positive") ? Greater(b, x, Extreme(b, type, true)) : nullptr;
  Value* below = b.Int("detect_negative") ? Less(b, x, Extreme(b, type)) : nullptr;
  if (above && below) return b.Replace(b.Op("Or", {above, below}));
  return b.Replace(above ? above : below ? below : Less(b, x, x));
}

// Every other value is on one side of something.
absl::Status IsNaN(Builder& b) {
  Value* x = b.in(0);
  return b.Replace(b.Op("Not", {b.Op("Or", {Less(b, x, Like(b, x, 1)), Greater(b, x, Like(b, x, 0))})}));
}

absl::Status Sign(Builder& b) {
  ASSIGN_OR_RETURN(const DataType type, b.NeedType(b.in(0)));
  Value* x = Cast(b, b.in(0), type == ir::kDouble ? type : ir::kFloat);
  Value* zero = Like(b, x, 0);
  Value* sign = Sub(b, CastLike(b, Greater(b, x, zero), x), CastLike(b, Less(b, x, zero), x));
  // The product is 0, or NaN for NaN.
  if (ir::IsFloating(type)) sign = Add(b, sign, Mul(b, b.Op("Clip", {x, zero, zero}), zero));
  return b.Replace(Cast(b, sign, type));
}

constexpr Lowering kLowerings[] = {
    {.ops = "CastLike", .lower = CastToKnownType, .how = "Cast", .conditions = "A known element type"},
    {.ops = "GreaterOrEqual LessOrEqual", .lower = OrEqual, .how = "Or with Equal; for integers, Not"},
    {.ops = "IsInf", .lower = IsInf, .how = "Comparison with the largest finite value"},
    {.ops = "IsNaN", .lower = IsNaN, .how = "Two comparisons"},
    {.ops = "Mod", .lower = Mod, .how = "Div, Mul and Sub", .conditions = "Integers"},
    {.ops = "Round", .lower = Round, .how = "Floor and comparisons"},
    {.ops = "Sign", .lower = Sign, .how = "Two comparisons"},
};

}  // namespace

Lowerings ArithmeticLowerings() { return kLowerings; }

}  // namespace opshift
