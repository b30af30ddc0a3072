// Slice and Split.
#include <algorithm>

#include "converter/adapters/families.h"

namespace opshift {
namespace {

absl::Status SliceToInputs(Builder& b) {
  b.SetInputs({b.in(0), b.IntListAsConstant("starts"), b.IntListAsConstant("ends"), b.IntListAsConstant("axes")});
  for (const char* name : {"starts", "ends", "axes"}) b.Drop(name);
  return absl::OkStatus();
}

// The indices that a slice takes along an axis. All are int64 scalars.
Value* SlicedIndices(Builder& b, Value* length, Value* start, Value* end, int64_t step) {
  // A step beyond any length takes one element, and this one does so without overflow in counting.
  step = std::clamp(step, -kToEnd / 2, kToEnd / 2);
  Value* last = step > 0 ? length : Sub(b, length, b.Int64(1));
  const auto clamp = [&](Value* index, int64_t lowest) {
    index = WrapIndices(b, index, length);
    return b.Op("Min", {IsNonNegative(b, index) ? index : b.Op("Max", {index, b.Int64(lowest)}), last});
  };
  return b.Op("Range", {clamp(start, 0), clamp(end, step > 0 ? 0 : -1), b.Int64(step)});
}

absl::Status SliceToAttributes(Builder& b) {
  ASSIGN_OR_RETURN(const int64_t count, b.NeedLength(b.in(1), 0));
  if (count > kMaxRank) return Malformed("it has too many starts");
  ASSIGN_OR_RETURN(const Ints axes, b.in(3) ? b.NeedInts(b.in(3), "axes") : Sequence(0, count));
  ASSIGN_OR_RETURN(const Ints steps, b.in(4) ? b.NeedInts(b.in(4), "steps") : Ints(count, 1));
  Value* x = b.in(0);
  Ints plain_starts, plain_ends, plain_axes;
  for (int64_t i = 0; i < count; ++i) {
    const int64_t axis = axes.at(i);
    if (steps.at(i) == 0) return Malformed("a step is 0");
    Value* start = Take(b, Cast(b, b.in(1), ir::kInt64), b.Int64(i));
    Value* end = Take(b, Cast(b, b.in(2), ir::kInt64), b.Int64(i));
    const std::optional<Ints> first = b.IntsOf(start), limit = b.IntsOf(end);
    if (first && limit && steps[i] == 1) {
      plain_starts.push_back(first->at(0));
      plain_ends.push_back(limit->at(0));
      plain_axes.push_back(axis);
      continue;
    }
    // To onnxruntime the largest end means "all the way", backwards too.
    if (steps[i] < 0 && (limit == Ints{INT32_MAX} || limit == Ints{INT64_MAX})) end = b.Int64(INT64_MIN);
    x = Take(b, x, SlicedIndices(b, ScalarLength(b, x, axis), start, end, steps[i]), axis);
  }
  if (plain_axes.empty()) return b.Replace(x);
  b.Set("starts", plain_starts);
  b.Set("ends", plain_ends);
  b.Set("axes", plain_axes);
  b.SetInputs({x});
  return absl::OkStatus();
}

absl::Status CountSliceAxesFromFront(Builder& b) {
  if (!b.in(3) || IsNonNegative(b, b.in(3))) return absl::OkStatus();
  ASSIGN_OR_RETURN(const int64_t rank, b.NeedRank(b.in(0)));
  b.SetInput(3, CastLike(b, WrapIndices(b, b.in(3), b.Int64(rank)), b.in(3)));
  return absl::OkStatus();
}

absl::Status SizesToAttribute(Builder& b) {
  if (!b.in(1)) return absl::OkStatus();
  ASSIGN_OR_RETURN(const Ints sizes, b.NeedInts(b.in(1), "split"));
  if (!sizes.empty()) b.Set("split", sizes);
  b.SetInputs({b.in(0)});
  return absl::OkStatus();
}

absl::Status SpellOutSplitAxis(Builder& b) {
  b.Set("axis", b.Int("axis"));
  return absl::OkStatus();
}

absl::Status SizesToInput(Builder& b) {
  Value* sizes = b.IntListAsConstant("split");
  if (b.LengthOf(sizes, 0) != 0) b.SetInput(1, sizes);
  b.Drop("split");
  return absl::OkStatus();
}

absl::Status SizesToAttributeOrSlices(Builder& b) {
  if (!b.in(1) || b.IntsOf(b.in(1))) return SizesToAttribute(b);
  Values parts;
  Value* start = nullptr;
  for (int64_t i = 0; std::cmp_less(i, b.output_count()); ++i) {
    Value* size = Slice(b, b.in(1), 0, i, i + 1);
    Value* end = start ? Add(b, start, size) : size;
    parts.push_back(Slice(b, b.in(0), b.Int("axis"), start ? start : b.Int64s({0}), end));
    start = end;
  }
  return b.Replace(parts);
}

absl::Status CountOutputs(Builder& b) {
  if (b.in(1) && b.LengthOf(b.in(1), 0) != 0) return absl::OkStatus();
  b.SetInputs({b.in(0)});
  b.Set("num_outputs", b.output_count());
  return absl::OkStatus();
}

// All parts but the last have length ceil(length / count).
absl::Status SpellOutUnevenSizes(Builder& b) {
  if (!b.Has("num_outputs")) return absl::OkStatus();
  const int64_t count = b.Int("num_outputs"), axis = b.Int("axis");
  if (std::cmp_not_equal(count, b.output_count())) return Malformed("num_outputs is not the number of its outputs");
  b.Drop("num_outputs");
  if (b.LengthOf(b.in(0), axis).value_or(1) % count == 0) return absl::OkStatus();
  Value* length = Length(b, b.in(0), axis);
  Value* part = Div(b, Add(b, length, b.Int64(count - 1)), b.Int64(count));
  if (b.target() < 13 && !b.IntsOf(part)) {
    Values bounds = {b.Int64s({0}), part}, parts;
    for (int64_t i = 2; i < count; ++i) bounds.push_back(Mul(b, part, b.Int64(i)));
    bounds.push_back(b.Int64s({kToEnd}));
    for (int64_t i = 0; i < count; ++i) parts.push_back(Slice(b, b.in(0), axis, bounds[i], bounds[i + 1]));
    return b.Replace(parts);
  }
  if (const std::optional<Ints> known = b.IntsOf(part)) {
    // A length too short for its parts fails in the source, but may stand in a branch that never runs.
    Ints sizes;
    for (int64_t left = *b.LengthOf(b.in(0), axis); std::ssize(sizes) < count; left -= sizes.back())
      sizes.push_back(std::min(known->at(0), left));
    b.SetInput(1, b.Int64s(sizes));
    return absl::OkStatus();
  }
  Values sizes(count - 1, part);
  sizes.push_back(Sub(b, length, Mul(b, part, b.Int64(count - 1))));
  b.SetInput(1, Concat(b, sizes));
  return absl::OkStatus();
}

constexpr Rule kRules[] = {
    {.ops = "Slice",
     .since = 10,
     .up = SliceToInputs,
     .down = SliceToAttributes,
     .change = "The bounds become inputs, and `steps` appears",
     .conditions = "Down: constant axes and steps. Steps and run-time bounds become a Gather"},
    {.ops = "Slice",
     .since = 11,
     .down = CountSliceAxesFromFront,
     .change = "Negative axes",
     .conditions = "Down: known rank"},
    {.ops = "Split",
     .since = 2,
     .up = SizesToAttribute,
     .down = SpellOutSplitAxis,
     .change = "The sizes are only an attribute",
     .conditions = "Up: constant sizes"},
    {.ops = "Split",
     .since = 11,
     .down = CountAxisFromFront,
     .change = "Negative axes",
     .conditions = "Down: known rank"},
    {.ops = "Split",
     .since = 13,
     .up = SizesToInput,
     .down = SizesToAttributeOrSlices,
     .change = "`split` becomes an input",
     .conditions = "Down: run-time sizes become Slices"},
    {.ops = "Split",
     .since = 18,
     .up = CountOutputs,
     .down = SpellOutUnevenSizes,
     .change = "`num_outputs` appears, and allows a short last part"},
};

}  // namespace

Rules SlicingRules() { return kRules; }

}  // namespace opshift
