// Operators whose broadcasting changed.
#include <algorithm>

#include "converter/adapters/families.h"

namespace opshift {
namespace {

// Appends axes of length 1 to `y`, so that its first meets that axis of `x`.
absl::StatusOr<Value*> AlignAt(Builder& b, Value* y, Value* x, int64_t axis) {
  const auto rank = [&](Value* v) { return ShapeOf(b, ShapeOf(b, v)); };
  Value* more = Sub(b, axis < 0 ? b.Int64s({0}) : rank(x), Add(b, rank(y), b.Int64(axis)));
  const std::optional<Ints> known = b.IntsOf(more);
  if (known && (known->at(0) < 0 || known->at(0) > kMaxRank))
    return Malformed("its second input does not fit at that axis");
  if (known && b.RankOf(y)) return Unsqueeze(b, y, Sequence(*b.RankOf(y), *b.RankOf(y) + known->at(0)));
  return b.Op("Reshape", {y, Concat(b, {ShapeOf(b, y), Filled(b, more, ir::kInt64, 1)})});
}

absl::Status ToNumpyRules(Builder& b) {
  Value* y = b.in(1);
  if (b.Int("broadcast") && b.Has("axis") && b.FactsOf(y).element_count() != 1) {
    ASSIGN_OR_RETURN(y, AlignAt(b, y, b.in(0), b.Int("axis")));
    b.SetInput(1, y);
  }
  b.Drop("broadcast");
  b.Drop("axis");
  return absl::OkStatus();
}

// Whether broadcasting `x` against `other` provably leaves its shape alone.
bool KeepsShape(Builder& b, const Value* x, const Value* other) {
  if (x == other || b.RankOf(other) == 0) return true;
  if (!b.RankOf(other) || b.RankOf(x) < b.RankOf(other)) return false;
  return std::ranges::all_of(Sequence(-*b.RankOf(other), 0), [&](int64_t axis) {
    return b.LengthOf(other, axis) == 1 || b.LengthOf(x, axis).value_or(1) != 1 || SameLength(b, x, axis, other, axis);
  });
}

// Where the axes of `y`, less its outer ones of length 1, are a run of those of `x`.
bool BroadcastAsRun(Builder& b, Value* x, Value* y) {
  if (!b.RankOf(y) || b.RankOf(x) < b.RankOf(y)) return false;
  const int64_t rank = *b.RankOf(y);
  int64_t first = 0, last = rank;
  while (first < last && b.LengthOf(y, first) == 1) ++first;
  while (first < last && b.LengthOf(y, last - 1) == 1) --last;
  for (int64_t axis = first - rank; axis < last - rank; ++axis) {
    if (!SameLength(b, x, axis, y, axis)) return false;
  }
  if (last < rank) {
    b.Set("axis", *b.RankOf(x) - rank + first);
  }
  Ints outer = Sequence(0, first);
  for (int64_t axis = last; axis < rank; ++axis) outer.push_back(axis);
  b.SetInputs({x, Squeeze(b, y, outer)});
  b.Set("broadcast", 1);
  return true;
}

absl::Status ToLegacyRules(Builder& b) {
  Value *x = b.in(0), *y = b.in(1);
  if (SameShape(b, x, y)) return absl::OkStatus();
  if (b.RankOf(y) == 0) {
    b.Set("broadcast", 1);
    return absl::OkStatus();
  }
  const bool commutes =
      b.op() != "Sub" && b.op() != "Div" && b.op() != "Pow" && b.op() != "Greater" && b.op() != "Less";
  if (BroadcastAsRun(b, x, y) || (commutes && BroadcastAsRun(b, y, x))) return absl::OkStatus();
  RETURN_IF_ERROR(
      Because("before opset 7 only the second input broadcasts, along a run of axes", b.NeedShape(b.out(0)).status()));
  Value* shape = ShapeOf(b, b.out(0));
  const auto whole = [&](Value* input) {
    return SameShape(b, input, b.out(0)) ? input : b.Op("Expand", {input, shape});
  };
  b.SetInputs({whole(x), whole(y)});
  return absl::OkStatus();
}

// A power of 0 is 1 for every value, NaN included, so this broadcasts without shapes.
Value* BroadcastAgainst(Builder& b, Value* x, Value* other) {
  if (KeepsShape(b, x, other)) return x;
  if (!ir::IsFloating(b.TypeOf(x))) return b.Op("Expand", {x, ShapeOf(b, other)});
  return Mul(b, x, b.Op("Pow", {other, Like(b, other, 0)}));
}

absl::Status AvoidBroadcasting(Builder& b) {
  const Values inputs = b.inputs();
  if (std::ranges::all_of(inputs, [&](const Value* input) { return SameShape(b, input, inputs[0]); }))
    return absl::OkStatus();
  const bool sums = b.op() == "Sum" || b.op() == "Mean";
  Value* y = sums ? Widen(b, inputs[0]) : inputs[0];
  for (Value* input : ValueSpan(inputs).subspan(1)) {
    y = sums ? Add(b, y, Widen(b, input)) : b.Again({BroadcastAgainst(b, y, input), BroadcastAgainst(b, input, y)});
  }
  if (b.op() == "Mean") y = Div(b, y, Like(b, y, static_cast<double>(inputs.size())));
  return b.Replace(Unwiden(b, y, inputs[0]));
}

absl::Status AlignSlope(Builder& b) {
  if (b.FactsOf(b.in(1)).element_count() == 1 || b.RankOf(b.in(1)).value_or(1) != 1) return absl::OkStatus();
  RETURN_IF_ERROR(b.NeedRank(b.in(1)).status());
  if (b.RankOf(b.in(0)) == 1) return absl::OkStatus();
  ASSIGN_OR_RETURN(Value * slope, AlignAt(b, b.in(1), b.in(0), 1));
  b.SetInput(1, slope);
  return absl::OkStatus();
}

absl::Status FlattenSlope(Builder& b) {
  ASSIGN_OR_RETURN(const Ints slope, b.NeedShape(b.in(1)));
  if (Product(slope) != 1) {
    ASSIGN_OR_RETURN(const int64_t rank, b.NeedRank(b.in(0)));
    if (rank < 2 || b.LengthOf(b.in(1), 1 - rank) != Product(slope))
      return Refuse("its slope is neither shared nor one for each channel");
  }
  b.SetInput(1, Reshape(b, b.in(1), {Product(slope)}));
  return absl::OkStatus();
}

absl::Status DropBroadcastFlag(Builder& b) {
  b.Drop("broadcast");
  return absl::OkStatus();
}

absl::Status SetBroadcastFlag(Builder& b) {
  if (!SameShape(b, b.in(2), b.out(0))) b.Set("broadcast", 1);
  return absl::OkStatus();
}

absl::Status SupplyBias(Builder& b) {
  if (b.in(2)) return absl::OkStatus();
  b.SetInput(2, Reshape(b, Like(b, b.in(0), 0), {1}));
  b.Drop("beta");
  return absl::OkStatus();
}

constexpr Rule kRules[] = {
    {.ops = "Add And Div Equal Greater Less Mul Or Pow Sub Xor",
     .since = 7,
     .up = ToNumpyRules,
     .down = ToLegacyRules,
     .change = "`broadcast` and `axis` give way to numpy's rules",
     .conditions = "Down: one input is a run of the other's axes, or the shapes are fixed"},
    {.ops = "Max Mean Min Sum", .since = 8, .down = AvoidBroadcasting, .change = "Inputs broadcast"},
    {.ops = "PRelu",
     .since = 7,
     .up = AlignSlope,
     .down = FlattenSlope,
     .change = "The slope broadcasts from the right, not along the channels",
     .conditions = "A slope of known rank. Down: a shared slope, or one for each channel"},
    {.ops = "Gemm", .since = 7, .up = DropBroadcastFlag, .down = SetBroadcastFlag, .change = "`broadcast` is removed"},
    {.ops = "Gemm", .since = 11, .down = SupplyBias, .change = "`C` is optional"},
};

}  // namespace

Rules BroadcastRules() { return kRules; }

}  // namespace opshift
