#include "converter/patterns/quantized_math.h"

#include <algorithm>
#include <cmath>

namespace opshift {
namespace {

// A scale or zero point, shaped to broadcast against the node's data.
absl::StatusOr<Value*> Align(Builder& b, Value* parameter) {
  Value* x = b.in(0);
  if (b.version().since < 13 || b.FactsOf(parameter).element_count() == 1) return Reshape(b, parameter, {});
  const int64_t axis = b.Int("axis", 1);
  if (const int64_t block = b.Int("block_size"); block > 0) {
    return Take(b, parameter, Div(b, Iota(b, ScalarLength(b, x, axis)), b.Int64(block)), axis);
  }
  RETURN_IF_ERROR(b.NeedRank(parameter).status());
  if (axis < 0) return Unsqueeze(b, parameter, Sequence(1, std::min(-axis, kMaxRank)));
  ASSIGN_OR_RETURN(const int64_t rank, b.NeedRank(x));
  return Unsqueeze(b, parameter, Sequence(1, rank - axis));
}

bool IsAbsentOrZero(Builder& b, const Value* zero_point) {
  const Literal* literal = b.ConstantOf(zero_point);
  return !zero_point || (literal && AllEqual(literal->ints(), 0));
}

}  // namespace

DataType QuantizedType(Builder& b) {
  if (b.in(2)) return b.TypeOf(b.in(2));
  return b.Int("output_dtype") == 0 ? ir::kUint8 : static_cast<DataType>(b.Int("output_dtype"));
}

absl::Status QuantizeByArithmetic(Builder& b) {
  if (b.in(2)) RETURN_IF_ERROR(b.NeedType(b.in(2)).status());
  const DataType type = QuantizedType(b);
  ASSIGN_OR_RETURN(DataType precision, b.NeedType(b.in(1)));
  if (!ir::IsFloating(precision)) precision = ir::kFloat;
  ASSIGN_OR_RETURN(Value * scale, Align(b, Cast(b, b.in(1), precision)));
  Value* y = Widen(b, Div(b, Cast(b, b.in(0), precision), scale));

  const bool shifted = !IsAbsentOrZero(b, b.in(2));
  const bool has_operator = b.target() >= (ir::Info(type).bits == 16 ? 21 : 10);
  // Halves round to even before the zero point is added.
  if (ir::IsInteger(type) && (shifted || !has_operator)) y = b.Op("Round", {y});
  if (shifted) {
    ASSIGN_OR_RETURN(Value * zero_point, Align(b, Cast(b, b.in(2), ir::kFloat)));
    y = Add(b, y, zero_point);
  }
  if (has_operator) {
    const Values inputs = {y, b.Scalar(ir::kFloat, 1), b.Scalar(type, 0)};
    if (b.Int("saturate", 1) == 0) return b.Replace(b.OpAt(19, "QuantizeLinear", inputs, {{"saturate", 0}}));
    return b.Replace(b.OpAt(b.target(), "QuantizeLinear", inputs));
  }
  const double count = std::ldexp(1, ir::Info(type).bits), lowest = ir::IsSigned(type) ? -count / 2 : 0;
  return b.Replace(Cast(b, b.Op("Clip", {y, Like(b, y, lowest), Like(b, y, lowest + count - 1)}), type));
}

absl::Status DequantizeByArithmetic(Builder& b) {
  Value* y = Cast(b, b.in(0), ir::kFloat);
  if (!IsAbsentOrZero(b, b.in(2))) {
    ASSIGN_OR_RETURN(Value * zero_point, Align(b, Cast(b, b.in(2), ir::kFloat)));
    y = Sub(b, y, zero_point);
  }
  ASSIGN_OR_RETURN(Value * scale, Align(b, Cast(b, b.in(1), ir::kFloat)));
  y = Mul(b, y, scale);
  return b.Replace(b.version().since < 19 ? y : CastLike(b, y, b.in(1)));
}

}  // namespace opshift
