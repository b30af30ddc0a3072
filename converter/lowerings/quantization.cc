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

constexpr Lowering kLowerings[] = {
    {.ops = "ConvInteger",
     .lower = ConvInteger,
     .how = "Conv in float32",
     .conditions = "At most 258 weights for each output, so that sums are exact"},
    {.ops = "DequantizeLinear", .lower = DequantizeByArithmetic, .from = 10, .how = "Cast, Sub and Mul"},
    {.ops = "MatMulInteger", .lower = MatMulInteger, .how = "MatMul in int32", .conditions = "Stops at opset 9"},
    {.ops = "QuantizeLinear", .lower = QuantizeByArithmetic, .from = 10, .how = "Div, Round, Add, Clip and Cast"},
};

}  // namespace

Lowerings QuantizationLowerings() { return kLowerings; }

}  // namespace opshift
