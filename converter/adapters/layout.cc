// Concat, Flatten, DepthToSpace and Tile.
#include "converter/adapters/families.h"

namespace opshift {
namespace {

absl::Status SpellOutConcatAxis(Builder& b) {
  if (!b.Has("axis")) b.Set("axis", 1);
  return absl::OkStatus();
}

// CRD counts the channels as [depth, block], and the older order as [block, depth].
absl::Status ReorderChannels(Builder& b) {
  if (b.String("mode") == "CRD") {
    Value* channels =
        Reshape(b, Iota(b, ScalarLength(b, b.in(0), 1)), {-1, Product({b.Int("blocksize"), b.Int("blocksize")})});
    b.SetInput(0, Take(b, b.in(0), Reshape(b, Transpose(b, channels, {1, 0}), {-1}), 1));
  }
  b.Drop("mode");
  return absl::OkStatus();
}

absl::Status RepeatsForEveryAxis(Builder& b) {
  ASSIGN_OR_RETURN(const int64_t rank, b.NeedRank(b.in(0)));
  ASSIGN_OR_RETURN(const Ints given, b.NeedInts(b.in(2), "axis"));
  ASSIGN_OR_RETURN(const int64_t axis, b.NeedAxis(b.in(0), given.at(0)));
  Value* count = Reshape(b, Cast(b, b.in(1), ir::kInt64), {1});
  b.SetInputs({b.in(0), Concat(b, {b.Int64s(Ints(axis, 1)), count, b.Int64s(Ints(rank - axis - 1, 1))})});
  return absl::OkStatus();
}

// The first Tile takes its count and axis in the data's own type.
absl::Status OneTileForEachAxis(Builder& b) {
  ASSIGN_OR_RETURN(const Ints repeats, b.NeedInts(b.in(1), "repeats"));
  ASSIGN_OR_RETURN(const DataType type, b.NeedType(b.in(0)));
  if (!ir::IsFloating(type)) return Refuse("before opset 6 it takes only floats");
  Value* y = b.in(0);
  for (size_t axis = 0; axis < repeats.size(); ++axis) {
    const auto count = static_cast<double>(repeats[axis]);
    if (RoundTo(type, count) != count) return Refuse("before opset 6 its type must hold its counts");
    if (count != 1) y = b.Again({y, b.Scalar(type, count), b.Scalar(type, static_cast<double>(axis))});
  }
  return b.Replace(y);
}

constexpr Rule kRules[] = {
    {.ops = "Concat", .since = 4, .up = SpellOutConcatAxis, .change = "`axis` is required"},
    {.ops = "Concat Flatten",
     .since = 11,
     .down = CountAxisFromFront,
     .change = "Negative axes",
     .conditions = "Down: known rank"},
    {.ops = "DepthToSpace", .since = 11, .down = ReorderChannels, .change = "`mode` appears"},
    {.ops = "Tile",
     .since = 6,
     .up = RepeatsForEveryAxis,
     .down = OneTileForEachAxis,
     .change = "One count for each axis replaces a count and an axis",
     .conditions = "Up: known rank and axis. Down: constant counts, floats"},
};

}  // namespace

Rules LayoutRules() { return kRules; }

}  // namespace opshift
