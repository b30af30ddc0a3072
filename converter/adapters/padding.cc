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

absl::Status PadsToAttributes(Builder& b) {
  ASSIGN_OR_RETURN(const Ints pads, b.NeedInts(b.in(1), "pads"));
  if (b.in(2) && b.String("mode") == "constant") {
    ASSIGN_OR_RETURN(const std::vector<double> value, b.NeedNumbers(b.in(2), "constant_value"));
    if (RoundTo(ir::kFloat, value.at(0)) != value[0] && !std::isnan(value[0]))
      return Refuse("its value does not fit float32, as the attribute must");
    b.Set("value", value[0]);
  }
  b.Set("pads", pads);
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
  ASSIGN_OR_RETURN(const Ints pads, b.NeedInts(b.in(1), "pads, in wrap mode,"));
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
     .conditions = "Down: constants, a value that fits float32, and no 64-bit integers"},
    {.ops = "Pad", .since = 18, .down = PadsForEveryAxis, .change = "`axes` appears"},
    {.ops = "Pad",
     .since = 19,
     .down = AvoidWrapMode,
     .change = "Mode `wrap` appears",
     .conditions = "Down: constant pads and axes"},
};

}  // namespace

Rules PaddingRules() { return kRules; }

}  // namespace opshift
