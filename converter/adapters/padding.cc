// Pad.
#include <algorithm>
#include <cmath>

#include "converter/adapters/families.h"

namespace opshift {
namespace {

template <bool kUp>
absl::Status RenamePads(Builder& b) {
  b.Set(kUp ? "pads" : "paddings", b.IntList(kUp ? "paddings" : "pads"));
  b.Drop(kUp ? "paddings" : "pads");
  return absl::OkStatus();
}

absl::Status PadsToInputs(Builder& b) {
  const bool has_value =
      b.Has("value") && b.String("mode") == "constant" && (b.Float("value") != 0 || std::signbit(b.Float("value")));
  b.SetInputs({b.in(0), b.IntListAsConstant("pads"), has_value ? Like(b, b.in(0), b.Float("value")) : nullptr});
  b.Drop("pads");
  b.Drop("value");
  return absl::OkStatus();
}

Value* FillValue(Builder& b) { return b.in(2) ? Reshape(b, b.in(2), {}) : Like(b, b.in(0), 0); }

// What `width` more positions along the axis hold in constant mode.
Value* Border(Builder& b, Value* x, int64_t axis, int64_t width) {
  return b.Op("Expand",
              {FillValue(b), Concat(b, {ShapeOf(b, x, 0, axis), b.Int64s({width}), ShapeOf(b, x, axis + 1, kToEnd)})});
}

// The pads are scalars. As in runtimes, negative ones crop before the others pad.
Value* PadAxisByGather(Builder& b, Value* x, int64_t axis, Value* before, Value* after) {
  const std::string mode = b.String("mode");
  Value *zero = b.Int64(0), *one = b.Int64(1), *whole = ScalarLength(b, x, axis);
  Value* first = b.Op("Max", {Sub(b, zero, before), zero});
  Value* length = Add(b, Sub(b, whole, first), b.Op("Min", {after, zero}));
  Value* last = Sub(b, length, one);
  Value* at =
      b.Op("Range", {b.Op("Min", {Sub(b, zero, before), zero}), Add(b, length, b.Op("Max", {after, zero})), one});
  if (mode == "constant") {
    Value* outside = b.Op("Or", {Less(b, at, zero), Greater(b, at, last)});
    return Take(b, Concat(b, {x, Border(b, x, axis, 1)}, axis), Where(b, outside, whole, Add(b, at, first)), axis);
  }
  if (mode == "reflect") {
    at = Sub(b, last, b.Op("Abs", {Sub(b, b.Op("Mod", {at, b.Op("Max", {Add(b, last, last), one})}), last)}));
  } else {
    at = mode == "wrap" ? b.Op("Mod", {at, b.Op("Max", {length, one})}) : b.Op("Min", {b.Op("Max", {at, zero}), last});
  }
  return Take(b, x, Add(b, at, first), axis);
}

// For pads that are only known at run time, and for types that the target cannot pad.
absl::Status PadByGathers(Builder& b) {
  ASSIGN_OR_RETURN(const int64_t count,
                   b.RankOf(b.in(0)) && !b.in(3) ? 2 * *b.RankOf(b.in(0)) : b.NeedLength(b.in(1), 0));
  if (count > 2 * kMaxRank) return Malformed("it has too many pads");
  ASSIGN_OR_RETURN(const Ints axes, b.in(3) ? b.NeedInts(b.in(3), "axes, in wrap mode,") : Sequence(0, count / 2));
  Value* y = b.in(0);
  for (int64_t i = 0; i < std::ssize(axes); ++i) {
    Value *before = Take(b, b.in(1), b.Int64(i)), *after = Take(b, b.in(1), b.Int64(std::ssize(axes) + i));
    if (b.IntsOf(before) != Ints{0} || b.IntsOf(after) != Ints{0}) y = PadAxisByGather(b, y, axes[i], before, after);
  }
  return b.Replace(y);
}

// For a value or a type that the attribute cannot hold.
Value* PadByConcat(Builder& b, const Ints& pads) {
  Value* x = b.in(0);

  const int64_t rank = std::ssize(pads) / 2;
  for (int64_t axis = 0; axis < rank; ++axis) {
    const int64_t before = pads[axis], after = pads[rank + axis];

    Values parts = {x};
    if (before > 0) parts.insert(parts.begin(), Border(b, x, axis, before));
    if (after > 0) parts.push_back(Border(b, x, axis, after));
    x = Slice(b, Concat(b, parts, axis), axis, -std::clamp<int64_t>(before, -kToEnd, 0), after < 0 ? after : kToEnd);
  }
  return x;
}

absl::Status PadsToAttributes(Builder& b) {
  const std::optional<Ints> pads = b.IntsOf(b.in(1));
  const DataType type = b.TypeOf(b.in(0));
  const bool fills = b.String("mode") == "constant";
  const bool lacks_type = type == ir::kString || (ir::IsInteger(type) && ir::Info(type).bits == 64);
  if (!pads || (lacks_type && !fills)) return PadByGathers(b);
  if (fills) {
    const Literal* known = b.ConstantOf(b.in(2));
    const double value = known ? known->numbers().at(0) : 0;
    const bool fits = !b.in(2) || (known && (RoundTo(ir::kFloat, value) == value || std::isnan(value)));
    if (!fits || lacks_type) return b.Replace(PadByConcat(b, *pads));
    if (known) b.Set("value", value);
  }
  b.Set("pads", *pads);
  b.SetInputs({b.in(0)});
  return absl::OkStatus();
}

absl::Status PadsForEveryAxis(Builder& b) {
  Value *x = b.in(0), *pads = b.in(1);
  if (!b.in(3)) return absl::OkStatus();
  if (const std::optional<Ints> given = b.IntsOf(b.in(3)); given && b.RankOf(x)) {
    ASSIGN_OR_RETURN(const Ints axes, NeedAxes(b, x, *given));
    const int64_t rank = *b.RankOf(x), count = std::ssize(axes);
    Ints sources(2 * rank, 2 * count);  // The zero after the pads.
    for (int64_t i = 0; i < count; ++i) {
      sources[axes[i]] = i;
      sources[rank + axes[i]] = count + i;
    }
    pads = Take(b, Concat(b, {pads, b.Int64s({0})}), b.Int64s(sources));
  } else {
    Value* rank = ShapeOf(b, ShapeOf(b, x));
    Value* axes = Cast(b, WrapIndices(b, b.in(3), rank), ir::kInt64);
    pads = b.Op("ScatterElements",
                {Filled(b, Add(b, rank, rank), ir::kInt64, 0), Concat(b, {axes, Add(b, axes, rank)}), pads});
  }
  b.SetInputs({x, pads, b.in(2)});
  return absl::OkStatus();
}

Value* WrapAxis(Builder& b, Value* x, int64_t axis, int64_t before, int64_t after) {
  x = Slice(b, x, axis, std::max<int64_t>(-before, 0), after < 0 ? after : kToEnd);
  before = std::max<int64_t>(before, 0);
  after = std::max<int64_t>(after, 0);
  // An axis that wraps has at least one element.
  if (std::max(before, after) <= b.LengthOf(x, axis).value_or(1)) {
    Values parts = {x};
    if (before > 0) parts.insert(parts.begin(), Slice(b, x, axis, -before, kToEnd));
    if (after > 0) parts.push_back(Slice(b, x, axis, 0, after));
    return Concat(b, parts, axis);
  }
  Value* length = ScalarLength(b, x, axis);
  return Take(
      b, x, b.Op("Mod", {b.Op("Range", {b.Int64(-before), Add(b, length, b.Int64(after)), b.Int64(1)}), length}), axis);
}

absl::Status AvoidWrapMode(Builder& b) {
  if (b.String("mode") != "wrap") return absl::OkStatus();
  if (!b.IntsOf(b.in(1))) return PadByGathers(b);
  const Ints pads = *b.IntsOf(b.in(1));
  if (std::ranges::count(pads, INT64_MIN) > 0) return Malformed("a pad is out of range");
  ASSIGN_OR_RETURN(const Ints axes,
                   b.in(3) ? b.NeedInts(b.in(3), "axes, in wrap mode,") : Sequence(0, std::ssize(pads) / 2));
  Value* y = b.in(0);
  for (size_t i = 0; i < axes.size(); ++i) y = WrapAxis(b, y, axes[i], pads.at(i), pads.at(axes.size() + i));
  return b.Replace(y);
}

constexpr Rule kRules[] = {
    {.ops = "Pad",
     .since = 2,
     .up = RenamePads<true>,
     .down = RenamePads<false>,
     .change = "`paddings` is renamed `pads`"},
    {.ops = "Pad",
     .since = 11,
     .up = PadsToInputs,
     .down = PadsToAttributes,
     .change = "The pads and the value become inputs; integers",
     .conditions = "Down: run-time pads become Gathers, which need the rank"},
    {.ops = "Pad", .since = 18, .down = PadsForEveryAxis, .change = "`axes` appears"},
    {.ops = "Pad",
     .since = 19,
     .down = AvoidWrapMode,
     .change = "Mode `wrap` appears",
     .conditions = "Down: constant axes"},
};

}  // namespace

Rules PaddingRules() { return kRules; }

}  // namespace opshift
