// Operators on images.
#include <algorithm>

#include "converter/lowerings/families.h"
#include "converter/patterns/grid_sampling.h"
#include "converter/patterns/resampling.h"

namespace opshift {
namespace {

// Its scales are at least 1, so nearest always rounds down.
absl::Status Upsample(Builder& b) {
  const std::string mode = b.String("mode");
  if (b.target() == 10) return b.Replace(b.OpAt(10, "Resize", b.inputs(), {{"mode", mode}}));
  std::vector<Attr> attributes = {{"coordinate_transformation_mode", "asymmetric"}, {"mode", mode}};
  if (mode == "nearest") attributes.emplace_back("nearest_mode", "floor");
  return b.Replace(b.Op("Resize", {b.in(0), nullptr, b.in(1)}, attributes));
}

absl::Status Resize(Builder& b) {
  ASSIGN_OR_RETURN(const std::vector<double> scales, b.NeedNumbers(b.in(1), "scales"));
  if (std::ranges::any_of(scales, [](double scale) { return scale < 1; }))
    return ResizeByGathers(b, "Upsample cannot shrink");
  return b.Replace(b.OpAt(9, "Upsample", b.inputs(), {{"mode", b.String("mode")}}));
}

// The places of `length` pixels between -1 and 1. With aligned corners onnxruntime puts a single one at 1.
Value* PixelPlaces(Builder& b, Value* length, DataType type) {
  Value *count = Cast(b, length, type), *one = b.Scalar(type, 1);
  Value* twice = Mul(b, Cast(b, Iota(b, length), type), b.Scalar(type, 2));
  if (!b.Int("align_corners")) return Sub(b, Div(b, Add(b, twice, one), count), one);
  Value* steps = b.Op("Max", {Sub(b, count, one), one});
  return Sub(b, Div(b, twice, steps), Sub(b, Div(b, Mul(b, Sub(b, count, one), b.Scalar(type, 2)), steps), one));
}

// Each spatial axis adds its places times one column of the matrices, and broadcasting spans the grid.
absl::Status AffineGrid(Builder& b) {
  Value* theta = Widen(b, b.in(0));
  ASSIGN_OR_RETURN(const DataType type, b.NeedType(theta));
  const std::optional<int64_t> sizes = b.LengthOf(b.in(1), 0);
  ASSIGN_OR_RETURN(const int64_t axes, sizes ? *sizes - 2 : b.NeedLength(theta, 1));
  if (axes != 2 && axes != 3) return Malformed("it needs two or three spatial axes");
  const auto column = [&](int64_t index) {
    return Unsqueeze(b, Take(b, theta, b.Int64(index), 2), Sequence(1, 1 + axes));
  };
  Value* grid = column(axes);
  for (int64_t index = 0; index < axes; ++index) {
    Value* places = PixelPlaces(b, Take(b, b.in(1), b.Int64(axes + 1 - index)), type);
    grid = Add(b, grid, Mul(b, Unsqueeze(b, places, Sequence(1, index + 2)), column(index)));
  }
  return b.Replace(Unwiden(b, grid, b.in(0)));
}

struct BlockAxis {
  int64_t image, block, dilation, stride, before, positions;
};

// For each pixel, which of the [block, positions] values fall on it. One past the last stands for none.
Literal Contributions(const BlockAxis& axis) {
  std::vector<Ints> lists(axis.image);
  size_t most = 1;
  for (int64_t source = 0; source < axis.block * axis.positions; ++source) {
    const int64_t pixel = source / axis.positions * axis.dilation + source % axis.positions * axis.stride - axis.before;
    if (pixel < 0 || pixel >= axis.image) continue;
    lists[pixel].push_back(source);
    most = std::max(most, lists[pixel].size());
  }
  Ints table;
  for (Ints& list : lists) {
    list.resize(most, axis.block * axis.positions);
    table.insert(table.end(), list.begin(), list.end());
  }
  return Literal::OfInts(ir::kInt64, {axis.image, static_cast<int64_t>(most)}, table);
}

absl::StatusOr<std::vector<BlockAxis>> BlockAxes(Builder& b) {
  ASSIGN_OR_RETURN(const Ints image, b.NeedInts(b.in(1), "image_shape"));
  ASSIGN_OR_RETURN(const Ints block, b.NeedInts(b.in(2), "block_shape"));
  const size_t count = image.size();
  const Ints dilations = b.IntList("dilations", Ints(count, 1)), strides = b.IntList("strides", Ints(count, 1)),
             pads = b.IntList("pads", Ints(2 * count));
  std::vector<BlockAxis> axes;
  for (size_t i = 0; i < count; ++i) {
    const auto [least, most] =
        std::minmax({image[i], block.at(i), dilations.at(i), strides.at(i), pads.at(i) | 1, pads.at(count + i) | 1});
    if (least < 1 || most > INT32_MAX) return Malformed("its blocks are out of range");
    const int64_t room = image[i] + pads[i] + pads[count + i] - (block[i] - 1) * dilations[i] - 1;
    if (room < 0) return Malformed("its blocks are larger than its image");
    axes.push_back({image[i], block[i], dilations[i], strides[i], pads[i], room / strides[i] + 1});
    if (Product({block[i], std::max(image[i], axes.back().positions)}) > 1 << 22)
      return Refuse("its table of indices would be too large");
  }
  return axes;
}

// A ConvTranspose with one-hot kernels would be shorter, but wrong for infinity and NaN.
absl::Status Col2Im(Builder& b) {
  ASSIGN_OR_RETURN(const std::vector<BlockAxis> axes, BlockAxes(b));
  const int64_t count = std::ssize(axes), rank = count + 2;
  Ints apart(2 + 2 * count), paired = {0, 0}, perm = {0, 1};
  apart[1] = b.LengthOf(b.out(0), 1).value_or(-1);
  for (int64_t i = 0; i < count; ++i) {
    apart[2 + i] = axes[i].block;
    apart[rank + i] = axes[i].positions;
    perm.insert(perm.end(), {2 + i, rank + i});
    paired.push_back(axes[i].block * axes[i].positions);
  }
  Ints pads(2 * rank);
  std::fill(pads.end() - count, pads.end(), 1);
  Value* y = Pad(b, Reshape(b, Transpose(b, Reshape(b, Widen(b, b.in(0)), apart), perm), paired), pads);
  for (int64_t i = 0; i < count; ++i)
    y = Reduce(b, "ReduceSum", Take(b, y, b.Const(Contributions(axes[i])), 2 + i), {3 + i}, false);
  return b.Replace(Unwiden(b, y, b.in(0)));
}

constexpr Lowering kLowerings[] = {
    {.ops = "AffineGrid",
     .lower = AffineGrid,
     .how = "A Mul and an Add for each spatial axis",
     .conditions = "A known number of axes"},
    {.ops = "Col2Im",
     .lower = Col2Im,
     .how = "Gather and ReduceSum along each axis",
     .conditions = "Constant image and block shapes"},
    {.ops = "GridSample",
     .lower = SampleGridByGathers,
     .how = "A Gather for each neighbouring pixel",
     .conditions = "Known rank; floats, unless nearest"},
    {.ops = "Resize",
     .lower = Resize,
     .from = 10,
     .how = "Upsample, or Gathers where an axis shrinks",
     .conditions = "Constant scales, and fixed lengths to shrink"},
    {.ops = "Upsample", .lower = Upsample, .how = "Resize, from opset 10"},
};

}  // namespace

Lowerings ImageLowerings() { return kLowerings; }

}  // namespace opshift
