// Resize and Upsample.
#include <algorithm>
#include <cmath>

#include "converter/adapters/families.h"
#include "converter/patterns/resampling.h"

namespace opshift {
namespace {

constexpr const char* kTransform = "coordinate_transformation_mode";

Value* Floats(Builder& b, const std::vector<double>& values) {
  return b.Const(Literal::OfNumbers(ir::kFloat, {std::ssize(values)}, values));
}
bool IsNearest(Builder& b) { return b.String("mode") == "nearest"; }
bool IsWhole(double value) { return value == std::floor(value); }

// The scales of the axes that change, if they are known.
std::optional<std::vector<double>> KnownScales(Builder& b) {
  std::vector<double> scales;
  if (!SizesOf(b)) {
    const Literal* literal = b.ConstantOf(b.in(b.version().since < 11 ? 1 : 2));
    if (!literal) return std::nullopt;
    scales = literal->numbers();
    std::erase(scales, 1);
    return scales;
  }
  const absl::StatusOr<std::vector<ResizedAxis>> axes = ResizedAxes(b);
  if (!axes.ok()) return std::nullopt;
  for (const ResizedAxis& axis : *axes) scales.push_back(axis.scale);
  return scales;
}

template <typename Predicate>
bool AllScales(Builder& b, Predicate predicate) {
  const std::optional<std::vector<double>> scales = KnownScales(b);
  return scales && std::ranges::all_of(*scales, predicate);
}

bool NothingShrinks(Builder& b) {
  return AllScales(b, [](double scale) { return scale >= 1; });
}
bool NothingGrows(Builder& b) {
  return AllScales(b, [](double scale) { return scale <= 1; });
}

// Whether the ratios of the lengths are the scales, so that either gives the same coordinates.
bool LengthsGiveScales(const std::vector<ResizedAxis>& axes) {
  return std::ranges::all_of(axes, [](const ResizedAxis& axis) {
    return static_cast<float>(axis.to) / static_cast<float>(axis.from) == axis.scale;
  });
}

absl::Status TwoScalesToList(Builder& b) {
  b.Set("scales", Attr::Floats{1, 1, b.Float("height_scale"), b.Float("width_scale")});
  b.Drop("height_scale");
  b.Drop("width_scale");
  if (b.String("mode") == "bilinear") b.Set("mode", "linear");
  return absl::OkStatus();
}

absl::Status ListToTwoScales(Builder& b) {
  const std::vector<float> scales = b.FloatList("scales");
  if (scales.size() != 4 || scales[0] != 1 || scales[1] != 1)
    return Refuse("before opset 7 it scales only the height and width of images");
  b.Set("height_scale", double{scales[2]});
  b.Set("width_scale", double{scales[3]});
  b.Drop("scales");
  if (!IsNearest(b)) b.Set("mode", "bilinear");
  return absl::OkStatus();
}

absl::Status ScalesToInput(Builder& b) {
  const std::vector<float> scales = b.FloatList("scales");
  b.SetInput(1, Floats(b, {scales.begin(), scales.end()}));
  b.Drop("scales");
  return absl::OkStatus();
}

absl::Status ScalesToAttribute(Builder& b) {
  ASSIGN_OR_RETURN(const std::vector<double> scales, b.NeedNumbers(b.in(1), "scales"));
  b.Set("scales", Attr::Floats(scales.begin(), scales.end()));
  b.SetInputs({b.in(0)});
  return absl::OkStatus();
}

// onnxruntime skips a step that changes no length, though a single step would have moved pixels along that axis.
// So unless a length is sure to grow, a spare axis doubles in the first step and halves in the second, if any shrinks.
Value* ShrinkThenEnlarge(Builder& b, bool sure_to_grow) {
  const auto nearest = [&](Value* x, Value* scales, std::string_view rounding) {
    return b.Op("Resize", {x, nullptr, scales}, {{kTransform, "asymmetric"}, {"nearest_mode", rounding}});
  };
  Value *x = b.in(0), *one = b.Scalar(ir::kFloat, 1);
  Value *down = b.Op("Min", {b.in(1), one}), *up = b.Op("Max", {b.in(1), one});
  if (sure_to_grow) return nearest(nearest(x, down, "ceil"), up, "floor");
  Value* spare = KnownScales(b) ? Floats(b, {2})
                                : Add(b, Cast(b, Less(b, Reduce(b, "ReduceMin", down, {}), one), ir::kFloat), one);
  x = nearest(Unsqueeze(b, x, {0}), Concat(b, {spare, down}), "ceil");
  return Squeeze(b, nearest(x, Concat(b, {Div(b, one, spare), up}), "floor"), {0});
}

// Resize 10 samples at x / scale. For nearest, onnxruntime rounds that down on an axis that grows, and up on one
// that shrinks.
absl::Status SpellOutSampling(Builder& b) {
  Value *x = b.in(0), *scales = b.in(1);
  Value* no_region = b.target() < 13 ? Floats(b, {}) : nullptr;
  if (IsNearest(b) && !NothingShrinks(b) && !NothingGrows(b)) {
    const absl::StatusOr<std::vector<ResizedAxis>> axes = ResizedAxes(b);
    if (axes.ok() && std::ranges::none_of(*axes, [](const ResizedAxis& axis) { return axis.to > axis.from; })) {
      return ResizeByGathers(b, "it shrinks one axis and enlarges another");
    }
    return b.Replace(
        ShrinkThenEnlarge(b, axes.ok() || (KnownScales(b) && !AllScales(b, [](double scale) { return scale < 2; }))));
  }
  if (IsNearest(b)) b.Set("nearest_mode", NothingShrinks(b) ? "floor" : "ceil");
  b.Set(kTransform, "asymmetric");
  b.SetInputs({x, no_region, scales});
  return absl::OkStatus();
}

bool SamplesAsResize10(Builder& b) {
  const std::string transform = b.String(kTransform), rounding = b.String("nearest_mode");
  if (!IsNearest(b)) return transform == "asymmetric" && b.String("mode") == "linear";
  if (transform == "asymmetric")
    return (rounding == "floor" && NothingShrinks(b)) || (rounding == "ceil" && NothingGrows(b));
  // Enlarging by a whole factor repeats each pixel.
  return (transform == "half_pixel" || transform == "pytorch_half_pixel") && rounding.starts_with("round") &&
         AllScales(b, IsWhole);
}

absl::Status ToFixedSampling(Builder& b) {
  constexpr std::string_view kWhy = "Resize 10 cannot sample in this way";
  if (!SamplesAsResize10(b)) return ResizeByGathers(b, kWhy);
  Value* scales = b.in(2);
  if (SizesOf(b)) {
    const absl::StatusOr<std::vector<ResizedAxis>> axes = ResizedAxes(b);
    // Runtimes multiply in float, and inference in double.
    const auto floors_to_size = [](const ResizedAxis& axis) {
      return static_cast<int64_t>(axis.scale * static_cast<float>(axis.from)) == axis.to &&
             static_cast<int64_t>(axis.scale * static_cast<double>(axis.from)) == axis.to;
    };
    if (!axes.ok() || !std::ranges::all_of(*axes, floors_to_size))
      return ResizeByGathers(b, "Resize 10 takes no sizes");
    std::vector<double> all(*b.RankOf(b.in(0)), 1);
    for (const ResizedAxis& axis : *axes) all[axis.axis] = axis.scale;
    scales = Floats(b, all);
  }
  for (const char* name : {kTransform, "cubic_coeff_a", "exclude_outside", "extrapolation_value", "nearest_mode"})
    b.Drop(name);
  b.SetInputs({b.in(0), scales});
  return absl::OkStatus();
}

absl::Status LeaveOutEmptyInputs(Builder& b) {
  if (b.String(kTransform) == "tf_half_pixel_for_nn") {
    // Its coordinates are those of half_pixel plus a half.
    const std::string rounding = b.String("nearest_mode");
    if (!IsNearest(b) || (rounding != "floor" && rounding != "round_prefer_floor"))
      return ResizeByGathers(b, "opset 13 removes tf_half_pixel_for_nn");
    b.Set(kTransform, "half_pixel");
    b.Set("nearest_mode", rounding == "floor" ? "round_prefer_ceil" : "ceil");
  }
  Value* sizes = SizesOf(b);
  b.SetInputs({b.in(0), b.FactsOf(b.in(1)).element_count() == 0 ? nullptr : b.in(1), sizes ? nullptr : b.in(2), sizes});
  return absl::OkStatus();
}

absl::Status SupplyEmptyInputs(Builder& b) {
  for (const size_t input : {1, 2}) {
    if (!b.in(input)) b.SetInput(input, Floats(b, {}));
  }
  return absl::OkStatus();
}

// `given` has one value for each of `axes`; other axes take theirs from `usual`.
Value* Spread(Builder& b, Value* given, Value* usual, const Ints& axes, int64_t rank) {
  Ints sources = Sequence(0, rank);
  for (size_t i = 0; i < axes.size(); ++i) sources[axes[i]] = rank + static_cast<int64_t>(i);
  return Take(b, Concat(b, {usual, given}), b.Int64s(sources));
}

absl::Status SpreadOverAllAxes(Builder& b) {
  Value *x = b.in(0), *region = b.in(1), *scales = nullptr, *sizes = SizesOf(b);
  ASSIGN_OR_RETURN(const int64_t rank, b.NeedRank(x));
  ASSIGN_OR_RETURN(const Ints axes, NeedAxes(b, x, b.IntList("axes")));
  const auto all = [&](double value) { return Floats(b, std::vector<double>(rank, value)); };
  if (sizes) {
    sizes = Spread(b, sizes, ShapeOf(b, x), axes, rank);
  } else if (b.in(2)) {
    scales = Spread(b, b.in(2), all(1), axes, rank);
  }
  if (region && b.String(kTransform) == "tf_crop_and_resize") {
    const int64_t count = std::ssize(axes);
    region = Concat(b, {Spread(b, Slice(b, region, 0, 0, count), CastLike(b, all(0), region), axes, rank),
                        Spread(b, Slice(b, region, 0, count, kToEnd), CastLike(b, all(1), region), axes, rank)});
  } else {
    region = nullptr;
  }
  b.SetInputs({x, region, scales, sizes});
  return absl::OkStatus();
}

absl::Status AvoidOptionsOf18(Builder& b) {
  if (b.Int("antialias") && !IsNearest(b) && !NothingShrinks(b))
    return ResizeByGathers(b, "Resize before opset 18 cannot antialias");
  if (SizesOf(b) && b.String("keep_aspect_ratio_policy") != "stretch") {
    const absl::StatusOr<std::vector<ResizedAxis>> axes = ResizedAxes(b);
    if (!axes.ok() || !LengthsGiveScales(*axes))
      return ResizeByGathers(b, "Resize before opset 18 cannot keep the aspect ratio");
    Ints changed, lengths;
    for (const ResizedAxis& axis : *axes) {
      changed.push_back(axis.axis);
      lengths.push_back(axis.to);
    }
    if (changed.empty() && b.String(kTransform) != "tf_crop_and_resize") return b.Replace(b.in(0));
    Value* sizes = Spread(b, b.Int64s(lengths), ShapeOf(b, b.in(0)), changed, *b.RankOf(b.in(0)));
    if (!b.IntList("axes").empty()) RETURN_IF_ERROR(SpreadOverAllAxes(b));
    b.SetInput(3, sizes);
  } else if (!b.IntList("axes").empty()) {
    RETURN_IF_ERROR(SpreadOverAllAxes(b));
  }
  for (const char* name : {"antialias", "axes", "keep_aspect_ratio_policy"}) b.Drop(name);
  return absl::OkStatus();
}

// The mode centres the part of a pixel that rounding the length loses.
absl::Status AvoidSymmetricMode(Builder& b) {
  if (b.String(kTransform) != "half_pixel_symmetric") return absl::OkStatus();
  const absl::StatusOr<std::vector<ResizedAxis>> axes = ResizedAxes(b);
  const bool by_sizes = SizesOf(b) && b.String("keep_aspect_ratio_policy") == "stretch";
  // The two modes round their coordinates differently, and for nearest the last bit can pick another pixel.
  const bool loses_nothing = !IsNearest(b) && (by_sizes || (axes.ok() && LengthsGiveScales(*axes)));
  if (!loses_nothing && !AllScales(b, IsWhole))
    return ResizeByGathers(b, "half_pixel_symmetric first appears at opset 19");
  b.Set(kTransform, "half_pixel");
  return absl::OkStatus();
}

constexpr Rule kRules[] = {
    {.ops = "Resize",
     .since = 11,
     .up = SpellOutSampling,
     .down = ToFixedSampling,
     .change = "Coordinates and rounding become attributes with other defaults; `roi` and `sizes` appear",
     .conditions =
         "Down: other sampling becomes Gathers, which need fixed lengths on the resized axes and cannot crop"},
    {.ops = "Resize",
     .since = 13,
     .up = LeaveOutEmptyInputs,
     .down = SupplyEmptyInputs,
     .change = "`tf_half_pixel_for_nn` is removed; `roi` and `scales` are optional",
     .conditions = "Up: that mode needs fixed lengths, unless it is nearest with `floor` or `round_prefer_floor`"},
    {.ops = "Resize",
     .since = 18,
     .down = AvoidOptionsOf18,
     .change = "`axes`, `antialias` and `keep_aspect_ratio_policy` appear",
     .conditions = "Down: `axes` needs the rank; the other two need fixed lengths on the resized axes"},
    {.ops = "Resize",
     .since = 19,
     .down = AvoidSymmetricMode,
     .change = "`half_pixel_symmetric` appears",
     .conditions = "Down: whole scales or fixed lengths, or `sizes` unless nearest"},
    {.ops = "Upsample",
     .since = 7,
     .up = TwoScalesToList,
     .down = ListToTwoScales,
     .change = "A list of scales replaces two; `bilinear` is renamed",
     .conditions = "Down: only the last two of four axes are scaled"},
    {.ops = "Upsample",
     .since = 9,
     .up = ScalesToInput,
     .down = ScalesToAttribute,
     .change = "`scales` becomes an input",
     .conditions = "Down: a constant"},
    {.ops = "Upsample", .since = 10, .change = "Deprecated"},
};

}  // namespace

Rules ResizeRules() { return kRules; }

}  // namespace opshift
