// Normalisations, in the forms that exporters write. The schemas' own bodies take the variance as
// E[x^2] - E[x]^2, which collapses for data with a large mean; these subtract the mean first.
#include <algorithm>

#include "converter/lowerings/families.h"

namespace opshift {
namespace {

struct Normalized {
  Value* y;
  Value* mean;
  Value* deviation;
};

Normalized Normalize(Builder& b, Value* x, const Ints& axes, bool center) {
  Value* mean = center ? Reduce(b, "ReduceMean", x, axes) : nullptr;
  if (center) x = Sub(b, x, mean);
  Value* variance = Reduce(b, "ReduceMean", b.Op("Pow", {x, Like(b, x, 2)}), axes);
  Value* deviation = b.Op("Sqrt", {Add(b, variance, Like(b, x, b.Float("epsilon")))});
  return {Div(b, x, deviation), mean, deviation};
}

// The input in the type of the statistics, which is never narrower than float32 or than the input.
Value* Stashed(Builder& b) {
  return Cast(b, b.in(0),
              b.TypeOf(b.in(0)) == ir::kDouble || b.Int("stash_type") == ir::kDouble ? ir::kDouble : ir::kFloat);
}

// Over all axes from `axis` on.
absl::StatusOr<Normalized> NormalizeTrailingAxes(Builder& b, bool center) {
  Value* x = Stashed(b);
  const int64_t axis = b.Int("axis");
  if (axis < -b.RankOf(x).value_or(kMaxRank) || axis >= b.RankOf(x).value_or(kMaxRank))
    return Malformed("its axis is out of range");
  // Runtimes fuse the form with negative axes, but onnxruntime gives it statistics of the wrong shape for an empty
  // batch.
  if (b.RankOf(x) && (b.Used(1) || b.Used(2)))
    return Normalize(b, x, Sequence(axis < 0 ? axis + *b.RankOf(x) : axis, *b.RankOf(x)), center);
  if (axis < 0 || b.RankOf(x)) return Normalize(b, x, Sequence(axis < 0 ? axis : axis - *b.RankOf(x), 0), center);
  if (b.Used(1) || b.Used(2)) return b.NeedRank(x).status();
  Normalized flat = Normalize(b, b.Op("Flatten", {x}, {{"axis", axis}}), {1}, center);
  flat.y = ReshapeExactly(b, flat.y, ShapeOf(b, x));
  return flat;
}

// The scale has the input's type, and may tell it.
Value* ScaleAndShift(Builder& b, Value* y, Value* scale, Value* bias) {
  y = Mul(b, CastLike(b, y, b.TypeOf(scale) == ir::kUndefined ? b.in(0) : scale), scale);
  return bias ? Add(b, y, bias) : y;
}

absl::Status LayerNormalization(Builder& b) {
  ASSIGN_OR_RETURN(const Normalized normalized, NormalizeTrailingAxes(b, true));
  const auto stash = static_cast<DataType>(b.Int("stash_type"));
  return b.Replace({ScaleAndShift(b, normalized.y, b.in(1), b.in(2)),
                    b.Used(1) ? Cast(b, normalized.mean, stash) : nullptr,
                    b.Used(2) ? Cast(b, b.Op("Reciprocal", {normalized.deviation}), stash) : nullptr});
}

absl::Status RmsNormalization(Builder& b) {
  ASSIGN_OR_RETURN(const Normalized normalized, NormalizeTrailingAxes(b, false));
  return b.Replace(ScaleAndShift(b, normalized.y, b.in(1), nullptr));
}

absl::Status GroupNormalization(Builder& b) {
  const int64_t groups = b.Int("num_groups");
  if (groups < 1 || groups > b.LengthOf(b.in(0), 1).value_or(INT32_MAX)) return Malformed("num_groups is out of range");
  Value* y = Reshape(b, Stashed(b), {0, groups, -1});
  if (b.TypeOf(y) == ir::kFloat) {
    const auto all = [&](double value) { return Filled(b, b.Int64s({groups}), ir::kFloat, value); };
    y = b.Op("InstanceNormalization", {y, all(1), all(0)}, {{"epsilon", double{b.Float("epsilon")}}});
  } else {
    y = Normalize(b, y, {2}, true).y;
  }
  const auto affine = [&](Value* v, int64_t rank) {
    return ScaleAndShift(b, v, Unsqueeze(b, b.in(1), Sequence(1, rank - 1)),
                         Unsqueeze(b, b.in(2), Sequence(1, rank - 1)));
  };
  Value* shape = ShapeOf(b, b.in(0));
  if (b.version().since < 21) return b.Replace(b.Op("Reshape", {affine(y, 3), shape}));
  if (const std::optional<int64_t> rank = b.RankOf(b.in(0)))
    return b.Replace(affine(b.Op("Reshape", {y, shape}), *rank));
  y = b.Op("Reshape", {y, Concat(b, {Slice(b, shape, 0, 0, 2), b.Int64s({-1})})});
  return b.Replace(b.Op("Reshape", {affine(y, 3), shape}));
}

absl::Status MeanVarianceNormalization(Builder& b) {
  Value* x = Widen(b, b.in(0));
  const Ints axes = b.IntList("axes");
  Value* centered = Sub(b, x, Reduce(b, "ReduceMean", x, axes));
  Value* deviation = b.Op("Sqrt", {Reduce(b, "ReduceMean", Mul(b, centered, centered), axes)});
  return b.Replace(Unwiden(b, Div(b, centered, Add(b, deviation, Like(b, x, 1e-9))), b.in(0)));
}

constexpr Lowering kLowerings[] = {
    {.ops = "GroupNormalization",
     .lower = GroupNormalization,
     .how = "Reshape, InstanceNormalization, Reshape, Mul and Add"},
    {.ops = "LayerNormalization",
     .lower = LayerNormalization,
     .how = "ReduceMean, Sub, Pow, ReduceMean, Add, Sqrt, Div, Mul and Add, with statistics in float32 or wider"},
    {.ops = "MeanVarianceNormalization", .lower = MeanVarianceNormalization, .how = "ReduceMean and arithmetic"},
    {.ops = "RMSNormalization",
     .lower = RmsNormalization,
     .how = "Pow, ReduceMean, Add, Sqrt, Div and Mul, with statistics in float32 or wider"},
};

}  // namespace

Lowerings NormalizationLowerings() { return kLowerings; }

}  // namespace opshift
