// Reshape, Shape, Squeeze and Unsqueeze.
#include <algorithm>

#include "converter/adapters/families.h"

namespace opshift {
namespace {

absl::Status ShapeToInput(Builder& b) {
  b.SetInput(1, b.Int64s(b.IntList("shape")));
  b.Drop("shape");
  return absl::OkStatus();
}

absl::Status ShapeToAttribute(Builder& b) {
  ASSIGN_OR_RETURN(const Ints shape, b.NeedInts(b.in(1), "shape"));
  b.Set("shape", shape);
  b.SetInputs({b.in(0)});
  return absl::OkStatus();
}

// Whether a 0 in the shape, if there can be one, would copy a length that is 0 as well.
bool ZerosCopyZeros(Builder& b, const Literal& shape) {
  // A -1 cannot stand beside a 0.
  if (std::ranges::count(shape.elements, Element{.i = -1}) > 0) return true;
  const std::optional<Shape>& have = b.FactsOf(b.in(0)).shape;
  for (size_t axis = 0; axis < shape.elements.size(); ++axis) {
    const Element& length = shape.elements[axis];
    if (length.known() && length.i != 0) continue;
    if (length.symbol == Element::kAnything || !have || axis >= have->size() || (*have)[axis] != length.symbol)
      return false;
  }
  return true;
}

// Without allowzero a 0 copies the input's length. So the input, which is empty if the shape has a 0, is first
// cut to length 0 on those axes. Other lengths cut nothing.
Value* ReshapeWithZeros(Builder& b, Value* x, Value* shape, int64_t rank) {
  if (!b.RankOf(x)) x = Reshape(b, x, {-1});
  x = Unsqueeze(b, x, Sequence(*b.RankOf(x), rank));
  Value* lengths = IsNonNegative(b, shape) ? shape : b.Op("Abs", {shape});
  // Old releases of onnxruntime read past the bounds unless they are told the axes.
  Value* axes = b.Int64s(Sequence(0, rank));
  return b.Again({b.Op("Slice", {x, b.Int64s(Ints(rank)), Mul(b, lengths, b.Int64(INT32_MAX)), axes}), shape});
}

Value* ReshapeUnlessEmpty(Builder& b, Value* x, Value* shape) {
  // No shape with a -1 has a 0, so the usual Reshape is right for those too.
  Value* no_zero = Cast(b, Reduce(b, "ReduceProd", shape, {}, false), ir::kBool);
  ir::Graph* usual = b.Subgraph({}, [&](ValueSpan) { return Values{b.Again({x, shape})}; });
  ir::Graph* empty = b.Subgraph({}, [&](ValueSpan) { return Values{b.Op("Expand", {Like(b, x, 0), shape})}; });
  return b.Emit("", kDialect, "If", {no_zero}, {{"then_branch", usual}, {"else_branch", empty}}, 1)[0];
}

absl::Status AvoidAllowZero(Builder& b) {
  const bool allow_zero = b.Int("allowzero") != 0;
  b.Drop("allowzero");
  Value *x = b.in(0), *shape = b.in(1);
  if (!allow_zero || b.FactsOf(x).element_count() > 0) return absl::OkStatus();
  if (const Literal* wanted = b.analysis().Evaluate(shape)) {
    if (ZerosCopyZeros(b, *wanted)) return absl::OkStatus();
    Ints lengths = wanted->ints();
    if (wanted->complete()) {
      ASSIGN_OR_RETURN(const DataType type, b.NeedType(x));
      return b.Replace(b.Const({.type = type, .dims = lengths}));
    }
    // A single open length is what the others leave.
    const auto open = [](const Element& length) { return !length.known() || length.i == 0; };
    if (std::ranges::count_if(wanted->elements, open) == 1) {
      lengths.at(std::ranges::find_if(wanted->elements, open) - wanted->elements.begin()) = -1;
      b.SetInput(1, b.Int64s(lengths));
      return absl::OkStatus();
    }
  }
  const std::optional<int64_t> rank = b.LengthOf(shape, 0);
  if (rank > kMaxRank) return Malformed("its shape is too long");
  if (rank == 1) b.SetInput(1, b.Int64s({-1}));
  if (rank && *rank <= 1) return absl::OkStatus();
  return b.Replace(rank ? ReshapeWithZeros(b, x, shape, *rank) : ReshapeUnlessEmpty(b, x, shape));
}

absl::Status SliceWholeShape(Builder& b) {
  const int64_t start = b.Int("start"), end = b.Int("end", kToEnd);
  if (start != 0 || end < b.RankOf(b.in(0)).value_or(kToEnd)) return b.Replace(ShapeOf(b, b.in(0), start, end));
  b.Drop("start");
  b.Drop("end");
  return absl::OkStatus();
}

absl::Status AxesToInput(Builder& b) {
  Value* axes = b.IntListAsConstant("axes");
  if (b.op() == "Unsqueeze" || b.LengthOf(axes, 0) != 0) b.SetInput(1, axes);
  b.Drop("axes");
  return absl::OkStatus();
}

absl::Status ReshapeByRunTimeAxes(Builder& b) {
  const bool squeeze = b.op() == "Squeeze";
  if (squeeze && !b.FactsOf(b.in(1)).element_count())
    return Refuse("its axes may be empty at run time, which runtimes read in different ways",
                  "give the axes a fixed length");
  Value *axes = Reshape(b, b.in(1), {-1}), *shape = ShapeOf(b, b.in(0));
  Value* rank = squeeze ? ShapeOf(b, shape) : Add(b, ShapeOf(b, shape), ShapeOf(b, axes));
  Value* ones = Filled(b, rank, ir::kInt64, 1);
  Value* stays = b.Op("ScatterElements", {ones, axes, Filled(b, ShapeOf(b, axes), ir::kInt64, 0)});
  Value* places = Reshape(b, b.Op("NonZero", {stays}), {-1});
  Value* result = squeeze ? Take(b, shape, places) : b.Op("ScatterElements", {ones, places, shape});
  if (squeeze) result = ReshapeExactly(b, result, Sub(b, rank, ShapeOf(b, axes)));
  return b.Replace(ReshapeExactly(b, b.in(0), result));
}

absl::Status AxesToAttribute(Builder& b) {
  if (!b.in(1)) return absl::OkStatus();
  const std::optional<Ints> axes = b.IntsOf(b.in(1));
  if (!axes) return ReshapeByRunTimeAxes(b);
  if (axes->empty()) {
    // For such a Squeeze onnxruntime removes every axis of length 1, and onnx's inference none.
    const std::optional<Ints> shape = b.FactsOf(b.in(0)).static_shape();
    if (b.op() == "Squeeze" && (!shape || std::ranges::count(*shape, 1) > 0))
      return Refuse("its axes are empty, which runtimes read in different ways",
                    "list the axes, or leave the input out");
    return b.Replace(b.in(0));
  }
  b.Set("axes", *axes);
  b.SetInputs({b.in(0)});
  return absl::OkStatus();
}

constexpr Rule kRules[] = {
    {.ops = "Reshape",
     .since = 5,
     .up = ShapeToInput,
     .down = ShapeToAttribute,
     .change = "`shape` becomes an input",
     .conditions = "Down: a constant"},
    {.ops = "Reshape",
     .since = 14,
     .down = AvoidAllowZero,
     .change = "`allowzero` appears",
     .conditions =
         "Down: where a run-time 0 could copy a wrong length, a Slice goes first; an If, if the rank is unknown too"},
    {.ops = "Shape", .since = 15, .down = SliceWholeShape, .change = "`start` and `end` appear"},
    {.ops = "Squeeze Unsqueeze",
     .since = 11,
     .down = CountAxesFromFront,
     .change = "Negative axes",
     .conditions = "Down: known rank"},
    {.ops = "Squeeze Unsqueeze",
     .since = 13,
     .up = AxesToInput,
     .down = AxesToAttribute,
     .change = "`axes` becomes an input",
     .conditions = "Down: run-time axes become a Reshape; for Squeeze their number must be known, and not 0"},
};

}  // namespace

Rules ReshapingRules() { return kRules; }

}  // namespace opshift
