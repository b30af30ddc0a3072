// QuantizeLinear and DequantizeLinear.
#include "converter/adapters/families.h"
#include "converter/patterns/quantized_math.h"

namespace opshift {
namespace {

bool Quantizes(Builder& b) { return b.op() == "QuantizeLinear"; }
absl::Status ByArithmetic(Builder& b) { return Quantizes(b) ? QuantizeByArithmetic(b) : DequantizeByArithmetic(b); }
bool IsKnownOtherThan(DataType type, DataType other) { return type != other && type != ir::kUndefined; }

// The scale's shape decides, not the attribute.
absl::Status AvoidPerAxisScale(Builder& b) {
  if (b.FactsOf(b.in(1)).element_count() != 1) return ByArithmetic(b);
  b.Drop("axis");
  b.SetInputs({b.in(0), Reshape(b, b.in(1), {}), b.in(2) ? Reshape(b, b.in(2), {}) : nullptr});
  return absl::OkStatus();
}

absl::Status TieInputToScale(Builder& b) {
  if (b.TypeOf(b.in(0)) == ir::kInt32) b.SetInput(0, Cast(b, b.in(0), ir::kFloat));
  return absl::OkStatus();
}

// Runtimes multiply in float32 and round once.
absl::Status DequantizeInFloat(Builder& b, DataType result) {
  return b.Replace(Cast(b, b.Again({b.in(0), Cast(b, b.in(1), ir::kFloat), b.in(2)}), result));
}

absl::Status AvoidOtherScaleTypes(Builder& b) {
  const DataType type = b.TypeOf(b.in(1));
  if (!IsKnownOtherThan(type, ir::kFloat)) {
    b.Drop("saturate");
    return absl::OkStatus();
  }
  return Quantizes(b) ? QuantizeByArithmetic(b) : DequantizeInFloat(b, type);
}

absl::Status AvoidBlocksAndWideTypes(Builder& b) {
  const DataType type = Quantizes(b) ? QuantizedType(b) : b.TypeOf(b.in(0));
  if (b.Int("block_size") > 0 || ir::Info(type).bits == 16) return ByArithmetic(b);
  // Without a zero point the older operator gives uint8.
  if (Quantizes(b) && !b.in(2) && type != ir::kUint8) {
    const std::optional<Ints> shape = b.FactsOf(b.in(1)).static_shape();
    const bool small = shape && Product(*shape) <= Analysis::kReadLimit;
    b.SetInput(2, small ? b.Const({type, *shape, std::vector<Element>(Product(*shape))})
                        : Filled(b, ShapeOf(b, b.in(1)), type, 0));
  }
  b.Drop("output_dtype");
  return absl::OkStatus();
}

absl::Status CastToPrecision(Builder& b) {
  auto precision = static_cast<DataType>(b.Int("precision"));
  b.Drop("precision");
  if (precision == ir::kUndefined) precision = b.TypeOf(b.in(1));
  if (precision == ir::kUndefined) return absl::OkStatus();
  if (precision == ir::kDouble) return Refuse("it divides in double, which the older operator cannot");
  if (precision != ir::kFloat16 && precision != ir::kBfloat16) precision = ir::kFloat;
  b.SetInputs({Cast(b, b.in(0), precision), Cast(b, b.in(1), precision), b.in(2)});
  return absl::OkStatus();
}

absl::Status CastToOutputType(Builder& b) {
  const auto result = static_cast<DataType>(b.Int("output_dtype"));
  b.Drop("output_dtype");
  return IsKnownOtherThan(result, b.TypeOf(b.in(1))) ? DequantizeInFloat(b, result) : absl::OkStatus();
}

constexpr Rule kRules[] = {
    {.ops = "DequantizeLinear QuantizeLinear",
     .since = 13,
     .down = AvoidPerAxisScale,
     .change = "A scale for each position along an axis",
     .conditions = "Down: written as arithmetic, which needs ranks"},
    {.ops = "DequantizeLinear", .since = 19, .down = AvoidOtherScaleTypes, .change = "float8 data and 16-bit scales"},
    {.ops = "QuantizeLinear",
     .since = 19,
     .up = TieInputToScale,
     .down = AvoidOtherScaleTypes,
     .change = "float8, 16-bit floats and `saturate` appear; the scale has the input's type",
     .conditions = "Down: float16 rounds as the text says, where onnxruntime truncates"},
    {.ops = "DequantizeLinear QuantizeLinear",
     .since = 21,
     .down = AvoidBlocksAndWideTypes,
     .change = "Blocks, 4-bit and 16-bit integers and `output_dtype` appear",
     .conditions = "Down: blocks and 16 bits are written as arithmetic"},
    {.ops = "DequantizeLinear", .since = 23, .down = CastToOutputType, .change = "float4 and `output_dtype` appear"},
    {.ops = "QuantizeLinear",
     .since = 23,
     .down = CastToPrecision,
     .change = "float4 and `precision` appear; the scale has its own type",
     .conditions = "Down: `precision` is not double"},
};

}  // namespace

Rules QuantizationRules() { return kRules; }

}  // namespace opshift
