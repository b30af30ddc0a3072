// Cast, Clip, Selu, Pow and Mod.
#include <algorithm>
#include <cmath>
#include <limits>

#include "absl/strings/ascii.h"
#include "converter/adapters/families.h"

namespace opshift {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();

absl::Status TypeNameToNumber(Builder& b) {
  onnx::TensorProto::DataType type = onnx::TensorProto::UNDEFINED;
  if (!onnx::TensorProto::DataType_Parse(absl::AsciiStrToUpper(b.String("to")), &type))
    return Malformed("'to' names no type");
  b.Set("to", type);
  return absl::OkStatus();
}

absl::Status TypeNumberToName(Builder& b) {
  b.Set("to", onnx::TensorProto::DataType_Name(static_cast<int>(b.Int("to"))));
  return absl::OkStatus();
}

// Each of these concerns only types that are as new as it is, and those are refused on their own.
absl::Status DropSaturate(Builder& b) {
  b.Drop("saturate");
  return absl::OkStatus();
}

absl::Status DropRoundMode(Builder& b) {
  b.Drop("round_mode");
  return absl::OkStatus();
}

// An absent bound was the limit of float32, and becomes the limit of the data's type.
absl::Status BoundsToInputs(Builder& b) {
  Value* x = b.in(0);
  const auto bound = [&](const char* name) {
    return b.Has(name) || b.TypeOf(x) != ir::kFloat ? Like(b, x, b.Float(name)) : nullptr;
  };
  b.SetInputs({x, bound("min"), bound("max")});
  b.Drop("min");
  b.Drop("max");
  return absl::OkStatus();
}

absl::Status BoundsToAttributes(Builder& b) {
  Value *x = b.in(0), *low = b.in(1), *high = b.in(2);
  // An absent bound is the limit of the type, and clips infinity. Only for float32 does an absent attribute say that.
  Value* typed = b.TypeOf(x) != ir::kUndefined ? x : low ? low : high;
  ASSIGN_OR_RETURN(const DataType type, low&& high ? b.TypeOf(typed) : b.NeedType(typed));
  const auto or_limit = [&](Value* bound, bool highest) {
    if (bound || ir::IsInteger(type)) return bound;
    return type == ir::kFloat16 ? b.Scalar(type, highest ? kInfinity : -kInfinity) : Extreme(b, type, highest);
  };
  Value *lowest = or_limit(low, false), *highest = or_limit(high, true);
  const auto as_float = [&](const Value* bound) -> std::optional<double> {
    const Literal* literal = b.ConstantOf(bound);
    if (!literal || !ir::IsFloating(literal->type)) return std::nullopt;
    const double value = literal->elements.at(0).f;
    return RoundTo(ir::kFloat, value) == value ? std::optional(value) : std::nullopt;
  };
  const std::optional<double> min = as_float(lowest), max = as_float(highest);
  if (!min || !max || *min > *max) {
    if (lowest) x = b.Op("Max", {x, lowest});
    return b.Replace(highest ? b.Op("Min", {x, highest}) : x);
  }
  if (low || type != ir::kFloat) b.Set("min", *min);
  if (high || type != ir::kFloat) b.Set("max", *max);
  b.SetInputs({x});
  return absl::OkStatus();
}

// Before opset 12 onnxruntime clips float16 as float32, so an absent bound lets infinity through.
template <bool kUp>
absl::Status SpellOutHalfBounds(Builder& b) {
  if (b.TypeOf(b.in(0)) != ir::kFloat16) return absl::OkStatus();
  for (const int input : {1, 2}) {
    if (b.in(input)) continue;
    b.SetInput(input, kUp ? b.Scalar(ir::kFloat16, input == 1 ? -kInfinity : kInfinity)
                          : Extreme(b, ir::kFloat16, input == 2));
  }
  return absl::OkStatus();
}

absl::Status SpellOutSeluDefaults(Builder& b) {
  for (const char* name : {"alpha", "gamma"}) {
    if (!b.Has(name)) b.Set(name, double{b.Float(name)});
  }
  return absl::OkStatus();
}

// Wraps around as integer powers do, where a double would round.
Value* PowerBySquaring(Builder& b, Value* x, int64_t exponent) {
  if (exponent == 1) return x;
  Value* half = PowerBySquaring(b, x, exponent / 2);
  Value* square = Mul(b, half, half);
  return exponent % 2 == 1 ? Mul(b, square, x) : square;
}

absl::Status TiePowTypes(Builder& b) {
  Value *x = b.in(0), *exponent = b.in(1);
  const DataType type = b.TypeOf(x), other = b.TypeOf(exponent);
  if ((type == other && !ir::IsInteger(type)) || type == ir::kUndefined || other == ir::kUndefined)
    return absl::OkStatus();
  const Literal* known = b.ConstantOf(exponent);
  if (known && ir::IsFloating(type) && Literal::OfNumbers(type, {}, known->numbers()).numbers() == known->numbers()) {
    b.SetInput(1, Cast(b, exponent, type));
    return absl::OkStatus();
  }
  if (known && ir::IsInteger(type) && known->elements.size() == 1 && b.RankOf(x).value_or(0) >= b.RankOf(exponent)) {
    const double power = known->numbers()[0];
    if (power >= 1 && power < 64 && power == std::floor(power))
      return b.Replace(PowerBySquaring(b, x, std::llround(power)));
  }
  const auto fits_float = [](DataType t) { return t == ir::kFloat || ir::Info(t).bits <= 16; };
  const DataType wide = ir::IsFloating(type) && fits_float(type) && fits_float(other) ? ir::kFloat : ir::kDouble;
  return b.Replace(Cast(b, b.Again({Cast(b, x, wide), Cast(b, exponent, wide)}), type));
}

constexpr Rule kRules[] = {
    {.ops = "Cast",
     .since = 6,
     .up = TypeNameToNumber,
     .down = TypeNumberToName,
     .change = "`to` is a number, not a name"},
    {.ops = "Cast CastLike", .since = 19, .down = DropSaturate, .change = "float8 and `saturate` appear"},
    {.ops = "Cast CastLike",
     .since = 24,
     .down = DropRoundMode,
     .change = "float8e8m0 and `round_mode` appear; infinity saturates to the largest FNUZ value",
     .conditions = "Infinity saturates as onnxruntime does at every opset"},
    {.ops = "Clip", .since = 6, .change = "`consumed_inputs` is removed"},
    {.ops = "Clip",
     .since = 11,
     .up = BoundsToInputs,
     .down = BoundsToAttributes,
     .change = "The bounds become inputs",
     .conditions = "Down: run-time bounds become Max and Min"},
    {.ops = "Clip",
     .since = 12,
     .up = SpellOutHalfBounds<true>,
     .down = SpellOutHalfBounds<false>,
     .change = "Integer types; onnxruntime starts to clip a float16 infinity where a bound is absent"},
    {.ops = "Clip", .since = 13, .change = "bfloat16; min above max is defined to give max, as runtimes did"},
    {.ops = "Mod", .since = 13, .change = "bfloat16; the text limits `fmod` to floats, and runtimes do not"},
    {.ops = "Pow",
     .since = 12,
     .down = TiePowTypes,
     .change = "Integers; the exponent has a type of its own",
     .conditions = "Down: other than constant whole powers, integers go through double, as in onnxruntime"},
    {.ops = "Selu",
     .since = 6,
     .up = SpellOutSeluDefaults,
     .down = SpellOutSeluDefaults,
     .change = "The defaults gain digits"},
};

}  // namespace

Rules ElementwiseRules() { return kRules; }

}  // namespace opshift
