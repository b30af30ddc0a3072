// The newer gathers and scatters, written with the older ones.
#include "converter/lowerings/families.h"
#include "converter/patterns/offsets.h"

namespace opshift {
namespace {

absl::Status GatherElements(Builder& b) {
  ASSIGN_OR_RETURN(Value * offsets, ElementOffsets(b, b.in(0), b.in(1), b.Int("axis")));
  return b.Replace(Take(b, Reshape(b, b.in(0), {-1}), offsets));
}

absl::Status Scatter(Builder& b) {
  if (b.target() < 9) return Refuse("no operator before opset 9 scatters");
  return b.Replace(b.Op("ScatterElements", b.inputs(), {{"axis", b.Int("axis")}}));
}

absl::Status ScatterElements(Builder& b) {
  Value* indices = WrapIndices(b, b.in(1), ScalarLength(b, b.in(0), b.Int("axis")));
  return b.Replace(b.OpAt(9, "Scatter", {b.in(0), indices, b.in(2)}, {{"axis", b.Int("axis")}}));
}

absl::Status ScatterND(Builder& b) {
  Value* data = b.in(0);
  ASSIGN_OR_RETURN(const RowOffsets found, TupleOffsets(b, data, b.in(1), 0));
  Value* updates = b.Op("Flatten", {b.in(2)}, {{"axis", *b.RankOf(b.in(1)) - 1}});
  Value* indices = b.Op("Expand", {Reshape(b, found.offsets, {-1, 1}), ShapeOf(b, updates)});
  Value* rows = b.OpAt(9, "Scatter", {b.Op("Flatten", {data}, {{"axis", found.fixed_axes}}), indices, updates});
  return b.Replace(ReshapeExactly(b, rows, ShapeOf(b, data)));
}

absl::Status TensorScatter(Builder& b) {
  Value *cache = b.in(0), *update = b.in(1);
  ASSIGN_OR_RETURN(const int64_t rank, b.NeedRank(cache));
  ASSIGN_OR_RETURN(const int64_t axis, b.NeedAxis(cache, b.Int("axis")));
  if (!b.in(2))
    return b.Replace(Concat(b, {update, Slice(b, cache, axis, Length(b, update, axis), b.Int64s({kToEnd}))}, axis));
  Value* places = Add(b, Unsqueeze(b, b.in(2), Sequence(1, rank)), Coordinates(b, update, axis, rank));
  if (b.String("mode") == "circular") places = b.Op("Mod", {places, ScalarLength(b, cache, axis)});
  return b.Replace(
      b.Op("ScatterElements", {cache, b.Op("Expand", {places, ShapeOf(b, update)}), update}, {{"axis", axis}}));
}

absl::Status ReverseSequence(Builder& b) {
  Value* x = b.in(0);
  const int64_t time = b.Int("time_axis");
  if (time != 0 && time != 1) return Malformed("time_axis must be 0 or 1");
  Value *steps = Coordinates(b, x, time, 2), *lengths = Unsqueeze(b, b.in(1), {time});
  Value* sources = Where(b, Less(b, steps, lengths), Sub(b, Sub(b, lengths, b.Int64(1)), steps), steps);
  Value *outer = time == 0 ? sources : Coordinates(b, x, 0, 2), *inner = time == 0 ? Coordinates(b, x, 1, 2) : sources;
  Value* offsets = Add(b, Mul(b, outer, ScalarLength(b, x, 1)), inner);
  return b.Replace(ReshapeExactly(b, Take(b, b.Op("Flatten", {x}, {{"axis", 2}}), offsets), ShapeOf(b, x)));
}

constexpr Lowering kLowerings[] = {
    {.ops = "GatherElements",
     .lower = GatherElements,
     .how = "Gather from the flattened data",
     .conditions = "Known rank"},
    {.ops = "GatherND",
     .lower = GatherNdByOffsets,
     .how = "Gather from the flattened data",
     .conditions = "Indices of known rank and width"},
    {.ops = "ReverseSequence", .lower = ReverseSequence, .how = "Gather"},
    {.ops = "Scatter", .lower = Scatter, .how = "ScatterElements, from opset 11", .conditions = "Stops at opset 9"},
    {.ops = "ScatterElements",
     .lower = ScatterElements,
     .from = 11,
     .how = "Scatter",
     .conditions = "Stops at opset 9"},
    {.ops = "ScatterND",
     .lower = ScatterND,
     .from = 11,
     .how = "Scatter into the flattened data",
     .conditions = "Indices of known rank and width; stops at opset 9"},
    {.ops = "TensorScatter", .lower = TensorScatter, .how = "ScatterElements, or Concat", .conditions = "Known rank"},
};

}  // namespace

Lowerings IndexingLowerings() { return kLowerings; }

}  // namespace opshift
