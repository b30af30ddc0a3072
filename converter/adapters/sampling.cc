// RoiAlign, GridSample and DFT.
#include "converter/adapters/families.h"
#include "converter/patterns/grid_sampling.h"

namespace opshift {
namespace {

constexpr const char* kTransform = "coordinate_transformation_mode";

absl::Status KeepUnshifted(Builder& b) {
  b.Set(kTransform, "output_half_pixel");
  return absl::OkStatus();
}

absl::Status ShiftBoxes(Builder& b) {
  const bool shifted = b.String(kTransform) == "half_pixel";
  b.Drop(kTransform);
  if (!shifted) return absl::OkStatus();
  const double scale = b.Float("spatial_scale");
  const Literal* boxes = b.ConstantOf(b.in(1));
  bool large = boxes != nullptr;
  for (size_t corner = 0; large && corner < boxes->elements.size(); ++corner) {
    large = corner % 4 < 2 || (boxes->elements[corner].f - boxes->elements[corner - 2].f) * scale >= 1;
  }
  if (!large)
    return Refuse("the older operator enlarges boxes under a pixel, and these may be", "export it with aligned=False");
  b.SetInput(1, Sub(b, b.in(1), Like(b, b.in(1), 0.5 / scale)));
  return absl::OkStatus();
}

absl::Status ToModesOfAnyRank(Builder& b) {
  if (const std::string mode = b.String("mode"); b.Has("mode") && mode.starts_with("bi")) b.Set("mode", mode.substr(2));
  return absl::OkStatus();
}

absl::Status ToModesOfImages(Builder& b) {
  ASSIGN_OR_RETURN(const int64_t rank, b.NeedRank(b.in(b.RankOf(b.in(0)) ? 0 : 1)));
  if (rank != 4) return SampleGridByGathers(b);
  if (const std::string mode = b.String("mode"); b.Has("mode") && mode != "nearest") b.Set("mode", "bi" + mode);
  return absl::OkStatus();
}

absl::Status AxisToInput(Builder& b) {
  b.SetInput(2, b.Int64(b.Int("axis")));
  b.Drop("axis");
  return absl::OkStatus();
}

absl::Status AxisToAttribute(Builder& b) {
  ASSIGN_OR_RETURN(const Ints axis, b.in(2) ? b.NeedInts(b.in(2), "axis") : Ints{-2});
  b.Set("axis", b.NeedAxis(b.in(0), axis.at(0)).value_or(axis[0]));
  b.SetInputs({b.in(0), b.in(1)});
  return absl::OkStatus();
}

constexpr Rule kRules[] = {
    {.ops = "DFT",
     .since = 20,
     .up = AxisToInput,
     .down = AxisToAttribute,
     .change = "`axis` becomes an input, and its default -2 instead of 1",
     .conditions = "Down: a constant"},
    {.ops = "GridSample",
     .since = 20,
     .up = ToModesOfAnyRank,
     .down = ToModesOfImages,
     .change = "The modes are renamed; any rank",
     .conditions = "Down: known rank; other than 4 is written with Gathers"},
    {.ops = "RoiAlign",
     .since = 16,
     .up = KeepUnshifted,
     .down = ShiftBoxes,
     .change = "Boxes shift by half a pixel, by default",
     .conditions = "Down: `output_half_pixel`, or constant boxes of at least a pixel"},
};

}  // namespace

Rules SamplingRules() { return kRules; }

}  // namespace opshift
