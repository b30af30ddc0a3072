// Activations, in the forms that exporters write and runtimes fuse again.
#include <cmath>
#include <numbers>

#include "converter/lowerings/families.h"

namespace opshift {
namespace {

absl::Status Gelu(Builder& b) {
  Value *x = Widen(b, b.in(0)), *step = nullptr;
  if (b.String("approximate") == "tanh") {
    Value* inner = Add(b, x, Mul(b, b.Op("Pow", {x, Like(b, x, 3)}), Like(b, x, 0.044715)));
    step = b.Op("Tanh", {Mul(b, inner, Like(b, x, std::sqrt(2 / std::numbers::pi)))});
  } else {
    step = b.Op("Erf", {Div(b, x, Like(b, x, std::numbers::sqrt2))});
  }
  return b.Replace(Unwiden(b, Mul(b, Mul(b, x, Add(b, step, Like(b, x, 1))), Like(b, x, 0.5)), b.in(0)));
}

// The standard's body divides by a list, which gives a scalar an axis.
absl::Status Celu(Builder& b) {
  if (b.Float("alpha") == 1) return b.Replace(b.Op("Elu", {b.in(0)}));
  Value* alpha = Like(b, b.in(0), b.Float("alpha"));
  if (b.Float("alpha") > 0) return b.Replace(Mul(b, b.Op("Elu", {Div(b, b.in(0), alpha)}), alpha));
  // Dividing by a negative alpha would swap the sides of Elu.
  Value* power = b.Op("Exp", {b.Op("Relu", {Div(b, b.in(0), alpha)})});
  return b.Replace(Add(b, b.Op("Relu", {b.in(0)}), Mul(b, Sub(b, power, Like(b, b.in(0), 1)), alpha)));
}

// The standard's body truncates the attributes for integers, where runtimes truncate the result.
absl::Status Shrink(Builder& b) {
  ASSIGN_OR_RETURN(const DataType type, b.NeedType(b.in(0)));
  Value* x = Cast(b, b.in(0), type == ir::kDouble ? type : ir::kFloat);
  Value* bias = Like(b, x, b.Float("bias"));
  Value* high = Where(b, Greater(b, x, Like(b, x, b.Float("lambd"))), Sub(b, x, bias), Like(b, x, 0));
  return b.Replace(Cast(b, Where(b, Less(b, x, Like(b, x, -b.Float("lambd"))), Add(b, x, bias), high), type));
}

absl::Status HardSwish(Builder& b) {
  return b.Replace(Mul(b, b.in(0), b.Op("HardSigmoid", {b.in(0)}, {{"alpha", 1.0 / 6}, {"beta", 0.5}})));
}

absl::Status Mish(Builder& b) {
  Value* x = Widen(b, b.in(0));
  return b.Replace(Unwiden(b, Mul(b, x, b.Op("Tanh", {b.Op("Softplus", {x})})), b.in(0)));
}

absl::Status Swish(Builder& b) {
  Value* x = b.in(0);
  return b.Replace(Mul(b, x, b.Op("Sigmoid", {b.Float("alpha") == 1 ? x : Mul(b, x, Like(b, x, b.Float("alpha")))})));
}

absl::Status ThresholdedRelu(Builder& b) {
  Value* x = Widen(b, b.in(0));
  return b.Replace(Unwiden(b, Where(b, Greater(b, x, Like(b, x, b.Float("alpha"))), x, Like(b, x, 0)), b.in(0)));
}

// Halving inside the power keeps it from overflowing early, and tanh keeps sinh accurate near 0.
absl::Status Hyperbolic(Builder& b) {
  Value* x = Widen(b, b.in(0));
  const auto half_power = [&](Value* exponent) {
    return b.Op("Exp", {Sub(b, exponent, Like(b, x, std::numbers::ln2))});
  };
  Value* cosh = Add(b, half_power(x), half_power(b.Op("Neg", {x})));
  return b.Replace(Unwiden(b, b.op() == "Cosh" ? cosh : Mul(b, cosh, b.Op("Tanh", {x})), b.in(0)));
}

constexpr Lowering kLowerings[] = {
    {.ops = "Celu", .lower = Celu, .how = "alpha * Elu(x / alpha)"},
    {.ops = "Cosh Sinh", .lower = Hyperbolic, .how = "Exp and Tanh"},
    {.ops = "Gelu", .lower = Gelu, .how = "The Erf or the Tanh form", .conditions = "The Erf form stops at opset 9"},
    {.ops = "HardSwish", .lower = HardSwish, .how = "x * HardSigmoid(x)"},
    {.ops = "Mish", .lower = Mish, .how = "x * Tanh(Softplus(x))"},
    {.ops = "Shrink", .lower = Shrink, .how = "Two comparisons and Where"},
    {.ops = "Swish", .lower = Swish, .how = "x * Sigmoid(alpha * x)"},
    {.ops = "ThresholdedRelu", .lower = ThresholdedRelu, .how = "Greater and Where"},
};

}  // namespace

Lowerings ActivationLowerings() { return kLowerings; }

}  // namespace opshift
