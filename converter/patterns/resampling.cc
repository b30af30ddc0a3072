#include "converter/patterns/resampling.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "absl/strings/str_cat.h"

namespace opshift {
namespace {

constexpr int64_t kMaxTableSize = 1 << 22;

struct Sampling {
  std::string mode;
  std::string transform;
  std::string rounding;  // Empty before opset 11.
  double cubic_a;
  bool exclude_outside;
  bool antialias;
};

// In float, as runtimes compute it: where a coordinate lands on a whole number, the last bit picks the pixel.
float SourceCoordinate(const Sampling& sampling, const ResizedAxis& axis, int64_t position) {
  const auto x = static_cast<float>(position), from = static_cast<float>(axis.from), to = static_cast<float>(axis.to);
  const std::string& transform = sampling.transform;
  if (transform == "asymmetric") return x / axis.scale;
  if (transform == "align_corners") return axis.to == 1 ? 0 : x * (from - 1) / (to - 1);
  if (transform == "tf_half_pixel_for_nn") return (x + 0.5F) / axis.scale;
  if (transform == "pytorch_half_pixel" && axis.to == 1) return 0;
  if (transform != "half_pixel_symmetric") return (x + 0.5F) / axis.scale - 0.5F;
  // This one onnxruntime finishes in double.
  const float offset = from / 2 * (1 - to / (axis.scale * from));
  return static_cast<float>(offset + (x + 0.5) / axis.scale - 0.5);
}

float RoundToPixel(const Sampling& sampling, const ResizedAxis& axis, float x) {
  if (sampling.rounding == "round_prefer_floor") return std::ceil(x - 0.5F);
  if (sampling.rounding == "round_prefer_ceil") return std::round(x);
  return sampling.rounding == "ceil" || (sampling.rounding.empty() && axis.scale < 1) ? std::ceil(x) : std::floor(x);
}

double Weight(const Sampling& sampling, double distance) {
  const double d = std::abs(distance), a = sampling.cubic_a;
  if (sampling.mode == "linear") return std::max(1 - d, 0.0);
  if (d <= 1) return ((a + 2) * d - (a + 3)) * d * d + 1;
  return d < 2 ? ((d - 5) * d + 8) * d * a - 4 * a : 0;
}

Value* Nearest(Builder& b, Value* x, const Sampling& sampling, const ResizedAxis& axis) {
  Ints indices;
  for (int64_t position = 0; position < axis.to; ++position) {
    const float pixel = RoundToPixel(sampling, axis, SourceCoordinate(sampling, axis, position));
    indices.push_back(std::clamp<int64_t>(static_cast<int64_t>(pixel), 0, axis.from - 1));
  }
  return Take(b, x, b.Int64s(indices), axis.axis);
}

// Gathers the taps of each output into a new axis, weighs them, and sums that axis away.
absl::StatusOr<Value*> Interpolate(Builder& b, Value* x, int64_t rank, const Sampling& sampling,
                                   const ResizedAxis& axis) {
  const double squeeze = sampling.antialias ? std::min<double>(axis.scale, 1) : 1;
  const double reach = std::ceil((sampling.mode == "linear" ? 1 : 2) / squeeze);
  if (2 * reach * static_cast<double>(axis.to) > kMaxTableSize)
    return Refuse("its table of weights would be too large");
  const int64_t taps = 2 * static_cast<int64_t>(reach);
  Ints indices;
  std::vector<double> weights;
  for (int64_t position = 0; position < axis.to; ++position) {
    const double center = SourceCoordinate(sampling, axis, position);
    const int64_t first = static_cast<int64_t>(std::floor(center)) - taps / 2 + 1;
    for (int64_t index = first; index < first + taps; ++index) {
      indices.push_back(std::clamp<int64_t>(index, 0, axis.from - 1));
      const bool excluded = sampling.exclude_outside && index != indices.back();
      weights.push_back(excluded ? 0 : Weight(sampling, (static_cast<double>(index) - center) * squeeze));
    }
    const double total = std::accumulate(weights.end() - taps, weights.end(), 0.0);
    std::for_each(weights.end() - taps, weights.end(), [&](double& weight) { weight /= total; });
  }
  Ints dims = {axis.to, taps};
  Value* taken = Take(b, x, b.Const(Literal::OfInts(ir::kInt64, dims, indices)), axis.axis);
  dims.resize(rank + 1 - axis.axis, 1);
  return Reduce(b, "ReduceSum", Mul(b, taken, b.Const(Literal::OfNumbers(b.TypeOf(x), dims, weights))), {axis.axis + 1},
                false);
}

absl::StatusOr<std::vector<ResizedAxis>> AxesByScales(Builder& b, const Ints& axes) {
  ASSIGN_OR_RETURN(const std::vector<double> scales, b.NeedNumbers(b.in(b.version().since < 11 ? 1 : 2), "scales"));
  std::vector<ResizedAxis> resized;
  for (size_t i = 0; i < axes.size(); ++i) {
    const auto scale = static_cast<float>(scales.at(i));
    if (scale == 1) continue;
    ASSIGN_OR_RETURN(const int64_t from, b.NeedLength(b.in(0), axes[i]));
    const float to = scale * static_cast<float>(from);
    if (std::isnan(to) || scale <= 0 || to > 0x1p62) return Malformed("a scale is out of range");
    resized.push_back({axes[i], from, static_cast<int64_t>(to), scale});
  }
  return resized;
}

absl::StatusOr<std::vector<ResizedAxis>> AxesBySizes(Builder& b, const Ints& axes, Value* sizes) {
  const std::string policy = b.String("keep_aspect_ratio_policy", "stretch");
  const Literal* wanted = b.analysis().Evaluate(sizes);
  std::vector<ResizedAxis> resized;
  for (size_t i = 0; i < axes.size(); ++i) {
    const Element size = wanted ? wanted->elements.at(i) : Element{.symbol = Element::kAnything};
    if (policy == "stretch" && size.is_length() && size.symbol == b.FactsOf(b.in(0)).shape->at(axes[i])) continue;
    if (!size.known()) return b.NeedInts(sizes, "sizes").status();
    ASSIGN_OR_RETURN(const int64_t from, b.NeedLength(b.in(0), axes[i]));
    if (size.i < 0 || (from == 0 && size.i > 0)) return Malformed("a size is out of range");
    resized.push_back({axes[i], from, size.i, from == 0 ? 1 : static_cast<float>(size.i) / static_cast<float>(from)});
  }
  if (policy != "stretch" && !resized.empty()) {
    const auto [least, most] = std::ranges::minmax(resized, {}, &ResizedAxis::scale);
    for (ResizedAxis& axis : resized) {
      axis.scale = policy == "not_larger" ? least.scale : most.scale;
      axis.to = std::llround(axis.scale * static_cast<float>(axis.from));
    }
  }
  std::erase_if(resized, [](const ResizedAxis& axis) { return axis.scale == 1; });
  return resized;
}

absl::Status Resample(Builder& b) {
  const Sampling sampling = {b.String("mode"),
                             b.String("coordinate_transformation_mode", "asymmetric"),
                             b.String("nearest_mode"),
                             b.Float("cubic_coeff_a"),
                             b.Int("exclude_outside") != 0,
                             b.Int("antialias") != 0};
  if (sampling.transform == "tf_crop_and_resize") return Refuse("it also crops");
  ASSIGN_OR_RETURN(std::vector<ResizedAxis> axes, ResizedAxes(b));
  // onnxruntime copies an input that already has the output's shape, whatever the scales.
  if (std::ranges::all_of(axes, [](const ResizedAxis& axis) { return axis.from == axis.to; }))
    return b.Replace(b.in(0));
  const bool nearest = sampling.mode == "nearest";
  if (!nearest) {
    ASSIGN_OR_RETURN(const DataType type, b.NeedType(b.in(0)));
    if (!ir::IsFloating(type)) return Refuse("the rounding of interpolated integers is not specified");
  }
  Value* y = nearest ? b.in(0) : Widen(b, b.in(0));
  // Shrinking first leaves the least to enlarge.
  std::ranges::stable_sort(axes, {}, &ResizedAxis::scale);
  for (const ResizedAxis& axis : axes) {
    if (axis.to > kMaxTableSize) return Refuse("its table of indices would be too large");
    if (nearest) {
      y = Nearest(b, y, sampling, axis);
    } else {
      ASSIGN_OR_RETURN(y, Interpolate(b, y, *b.RankOf(b.in(0)), sampling, axis));
    }
  }
  return b.Replace(nearest ? y : CastLike(b, y, b.in(0)));
}

}  // namespace

Value* SizesOf(Builder& b) { return b.FactsOf(b.in(3)).element_count() == 0 ? nullptr : b.in(3); }

absl::StatusOr<std::vector<ResizedAxis>> ResizedAxes(Builder& b) {
  ASSIGN_OR_RETURN(const int64_t rank, b.NeedRank(b.in(0)));
  ASSIGN_OR_RETURN(const Ints axes, NeedAxes(b, b.in(0), b.IntList("axes", Sequence(0, rank))));
  return SizesOf(b) ? AxesBySizes(b, axes, SizesOf(b)) : AxesByScales(b, axes);
}

absl::Status ResizeByGathers(Builder& b, std::string_view why) { return Because(why, Resample(b)); }

}  // namespace opshift
