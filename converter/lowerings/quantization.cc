// The quantised operators of opset 10.
#include "converter/lowerings/families.h"
#include "converter/patterns/quantized_math.h"

namespace opshift {
namespace {

// The data less its zero point, which has `trailing` axes after its own if it is a list.
Value* Centered(Builder& b, size_t input, DataType type, int64_t trailing) {
  Value *x = Cast(b, b.in(input), type), *zero_point = b.in(input + 2);
  if (!zero_point) return x;
  if (b.RankOf(zero_point) == 1 && b.LengthOf(zero_point, 0) != 1)
    zero_point = Unsqueeze(b, zero_point, Sequence(1, 1 + trailing));
  return Sub(b, x, Cast(b, zero_point, type));
}

absl::Status MatMulInteger(Builder& b) {
  if (b.in(2)) RETURN_IF_ERROR(b.NeedRank(b.in(2)).status());
  return b.Replace(b.Op("MatMul", {Centered(b, 0, ir::kInt32, 1), Centered(b, 1, ir::kInt32, 0)}));
}

absl::Status ConvInteger(Builder& b) {
  ASSIGN_OR_RETURN(const Ints weights, b.NeedShape(b.in(1)));
  if (weights.size() < 3) return Malformed("its weights have no spatial axis");
  if (Product(absl::MakeConstSpan(weights).subspan(1)) > (1 << 24) / (255 * 255))
    return Refuse("its sums may pass 2^24, where float32 stops being exact");
  if (b.in(3)) RETURN_IF_ERROR(b.NeedRank(b.in(3)).status());
  const Values inputs = {Centered(b, 0, ir::kFloat, 0), Centered(b, 1, ir::kFloat, std::ssize(weights) - 1)};
  return b.Replace(Cast(b, b.Again(inputs, 1, "Conv")[0], ir::kInt32));
}

// The standard's body divides by zero where the data is all zeros. onnxruntime then takes a scale of 1.
absl::Status DynamicQuantizeLinear(Builder& b) {
  Value *x = b.in(0), *zero = b.Scalar(ir::kFloat, 0);
  Value* low = b.Op("Min", {Reduce(b, "ReduceMin", x, {}, false), zero});
  Value* range = Sub(b, b.Op("Max", {Reduce(b, "ReduceMax", x, {}, false), zero}), low);
  Value* is_flat = Cast(b, b.Op("Not", {Greater(b, range, zero)}), ir::kFloat);
  Value* scale = Add(b, Div(b, range, b.Scalar(ir::kFloat, 255)), is_flat);
  Value* zero_point = b.OpAt(10, "QuantizeLinear", {b.Op("Neg", {low}), scale});
  return b.Replace({b.OpAt(10, "QuantizeLinear", {x, scale, zero_point}), scale, zero_point});
}

constexpr Lowering kLowerings[] = {
    {.ops = "ConvInteger",
     .lower = ConvInteger,
     .how = "Conv in float32",
     .conditions = "At most 258 weights for each output, so that sums are exact"},
    {.ops = "DequantizeLinear", .lower = DequantizeByArithmetic, .from = 10, .how = "Cast, Sub and Mul"},
    {.ops = "DynamicQuantizeLinear", .lower = DynamicQuantizeLinear, .how = "ReduceMin, ReduceMax and QuantizeLinear"},
    {.ops = "MatMulInteger", .lower = MatMulInteger, .how = "MatMul in int32", .conditions = "Stops at opset 9"},
    {.ops = "QuantizeLinear", .lower = QuantizeByArithmetic, .from = 10, .how = "Div, Round, Add, Clip and Cast"},
};

}  // namespace

Lowerings QuantizationLowerings() { return kLowerings; }

}  // namespace opshift
