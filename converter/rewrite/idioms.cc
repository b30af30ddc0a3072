#include "converter/rewrite/idioms.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "absl/strings/str_cat.h"

namespace opshift {
namespace {

bool IsOneOf(std::string_view op, std::initializer_list<std::string_view> ops) {
  return std::ranges::find(ops, op) != ops.end();
}

// `budget` bounds the nodes visited.
bool ProveNonNegative(Builder& b, const Value* x, int& budget) {
  if (ir::IsUnsigned(b.TypeOf(x)) || b.TypeOf(x) == ir::kBool) return true;
  if (const Literal* literal = b.analysis().Evaluate(x)) {
    const auto natural = [](const Element& e) { return e.is_length() || (e.known() && e.i >= 0 && e.f >= 0); };
    if (std::ranges::all_of(literal->elements, natural)) return true;
  }
  const ir::Node* node = x ? x->producer() : nullptr;
  if (!node || !node->domain().empty() || --budget < 0) return false;
  const std::string& op = node->op_type();
  const auto prove = [&](const Value* input) { return ProveNonNegative(b, input, budget); };
  if (IsOneOf(op, {"ArgMax", "ArgMin", "NonMaxSuppression", "NonZero", "Shape", "Size"})) return true;
  if (op == "TopK") return x == node->output(1);
  if (op == "Range") return prove(node->input(0)) && prove(node->input(2));
  if (op == "Cast") {
    const DataType from = b.TypeOf(node->input(0));
    return b.TypeOf(x) == ir::kInt64 && from != ir::kUint64 && from != ir::kUndefined && prove(node->input(0));
  }
  if (op == "Max") return std::ranges::any_of(node->inputs(), prove);
  if (IsOneOf(op, {"Add", "Concat", "Div", "Min", "Mul"})) return std::ranges::all_of(node->inputs(), prove);
  return IsOneOf(op, {"Expand", "Flatten", "Gather", "Identity", "Reshape", "Slice", "Squeeze", "Tile", "Transpose",
                      "Unsqueeze"}) &&
         prove(node->input(0));
}

}  // namespace

Ints Sequence(int64_t from, int64_t to) {
  Ints values(std::max<int64_t>(to - from, 0));
  std::iota(values.begin(), values.end(), from);
  return values;
}

int64_t Product(absl::Span<const int64_t> values) { return ir::ElementCount(values).value_or(INT64_MAX); }

bool AllEqual(absl::Span<const int64_t> values, int64_t value) {
  return std::ranges::all_of(values, [&](int64_t v) { return v == value; });
}

Value* Cast(Builder& b, Value* x, DataType type) {
  if (b.TypeOf(x) == type) return x;
  const int opset = std::max({kDialect, ir::Info(type).opset, ir::Info(b.TypeOf(x)).opset});
  return b.OpAt(opset, "Cast", {x}, {{"to", type}});
}

Value* CastLike(Builder& b, Value* x, Value* model) {
  return b.TypeOf(model) == ir::kUndefined ? b.OpAt(15, "CastLike", {x, model}) : Cast(b, x, b.TypeOf(model));
}

Value* Like(Builder& b, Value* model, double value) {
  if (b.TypeOf(model) != ir::kUndefined) return b.Scalar(b.TypeOf(model), value);
  const double single = RoundTo(ir::kFloat, value);
  if (b.target() >= 15) return CastLike(b, b.Scalar(single == value ? ir::kFloat : ir::kDouble, value), model);
  // Without CastLike: a sum of no elements is 0, and Gemm brings in the number from its attribute.
  Value* zero = Reduce(b, "ReduceSum", Slice(b, Reshape(b, model, {-1}), 0, 0, 0, 1), {}, false);
  if (value == 0) return zero;
  Value* one = Reshape(b, b.Op("Exp", {zero}), {1, 1});
  const auto number = [&](double part) { return Reshape(b, b.Op("Gemm", {one, one, zero}, {{"alpha", part}}), {}); };
  return single == value || !std::isfinite(single) ? number(single) : Add(b, number(single), number(value - single));
}

Value* Widen(Builder& b, Value* x) {
  return b.TypeOf(x) == ir::kFloat16 || b.TypeOf(x) == ir::kBfloat16 ? Cast(b, x, ir::kFloat) : x;
}

Value* Unwiden(Builder& b, Value* y, Value* x) { return b.TypeOf(x) == ir::kUndefined ? y : Cast(b, y, b.TypeOf(x)); }

Value* ShapeOf(Builder& b, Value* x) { return b.OpAt(std::max(kDialect, ir::Info(b.TypeOf(x)).opset), "Shape", {x}); }

Value* ShapeOf(Builder& b, Value* x, int64_t from, int64_t to) {
  const bool whole = from == 0 && to >= b.RankOf(x).value_or(kToEnd);
  return whole ? ShapeOf(b, x) : Slice(b, ShapeOf(b, x), 0, from, to);
}

Value* Length(Builder& b, Value* x, int64_t axis) { return ShapeOf(b, x, axis, axis == -1 ? kToEnd : axis + 1); }

Value* ScalarLength(Builder& b, Value* x, int64_t axis) {
  if (axis < 0 && !b.RankOf(x)) return Squeeze(b, Length(b, x, axis), {0});
  return Gather(b, ShapeOf(b, x), b.Int64(axis < 0 ? axis + *b.RankOf(x) : axis));
}

Value* Iota(Builder& b, Value* count) {
  if (const auto known = b.IntsOf(count); known && known->at(0) <= Analysis::kReadLimit)
    return b.Int64s(Sequence(0, known->at(0)));
  if (b.RankOf(count) == 1) count = Squeeze(b, count, {0});
  return b.Op("Range", {b.Int64(0), count, b.Int64(1)});
}

Value* Reshape(Builder& b, Value* x, absl::Span<const int64_t> shape) {
  if (b.FactsOf(x).static_shape() == Ints(shape.begin(), shape.end())) return x;
  return b.Op("Reshape", {x, b.Int64s(shape)});
}

Value* ReshapeExactly(Builder& b, Value* x, Value* shape) {
  if (const auto known = b.IntsOf(shape); known && std::ranges::count(*known, 0) == 0) return Reshape(b, x, *known);
  // Lengths that stay where they are need no arithmetic: 0 copies them.
  const Literal* wanted = b.analysis().Evaluate(shape);
  const std::optional<Shape>& have = b.FactsOf(x).shape;
  Ints fixed;
  for (size_t axis = 0; wanted && axis < wanted->elements.size(); ++axis) {
    const Element& length = wanted->elements[axis];
    if (length.known() && length.i > 0) fixed.push_back(length.i);
    if (length.is_length() && have && axis < have->size() && (*have)[axis] == length.symbol) fixed.push_back(0);
  }
  if (wanted && fixed.size() == wanted->elements.size()) return b.Op("Reshape", {x, b.Int64s(fixed)});
  return b.OpAt(14, "Reshape", {x, shape}, {{"allowzero", 1}});
}

Value* Unsqueeze(Builder& b, Value* x, absl::Span<const int64_t> axes) {
  return axes.empty() ? x : b.Op("Unsqueeze", {x, b.Int64s(axes)});
}

Value* Squeeze(Builder& b, Value* x, absl::Span<const int64_t> axes) {
  return axes.empty() ? x : b.Op("Squeeze", {x, b.Int64s(axes)});
}

Value* Transpose(Builder& b, Value* x, Ints perm) {
  return std::ranges::is_sorted(perm) ? x : b.Op("Transpose", {x}, {{"perm", std::move(perm)}});
}

Value* MoveAxis(Builder& b, Value* x, int64_t rank, int64_t from, int64_t to) {
  if (std::min(from, to) < 0 || std::max(from, to) >= rank) throw std::out_of_range("an axis is out of range");
  Ints perm = Sequence(0, rank);
  perm.erase(perm.begin() + from);
  perm.insert(perm.begin() + to, from);
  return Transpose(b, x, std::move(perm));
}

Value* Slice(Builder& b, Value* x, int64_t axis, int64_t from, int64_t to, int64_t step) {
  if (from == 0 && step == 1 && to >= b.LengthOf(x, axis).value_or(kToEnd)) return x;
  return b.Op("Slice", {x, b.Int64s({from}), b.Int64s({to}), b.Int64s({axis}), step == 1 ? nullptr : b.Int64s({step})});
}

Value* Slice(Builder& b, Value* x, int64_t axis, Value* from, Value* to) {
  const std::optional<Ints> start = b.IntsOf(from), end = b.IntsOf(to);
  return start && end ? Slice(b, x, axis, start->at(0), end->at(0)) : b.Op("Slice", {x, from, to, b.Int64s({axis})});
}

Value* Reverse(Builder& b, Value* x, int64_t axis) { return Slice(b, x, axis, -1, INT64_MIN + 1, -1); }

Value* Concat(Builder& b, ValueSpan parts, int64_t axis) {
  Values kept;
  for (Value* part : parts) {
    if (b.LengthOf(part, axis) != 0) kept.push_back(part);
  }
  if (kept.size() <= 1) return kept.empty() ? parts.at(0) : kept[0];
  return b.Op("Concat", kept, {{"axis", axis}});
}

Value* Gather(Builder& b, Value* x, Value* indices, int64_t axis) {
  return b.Op("Gather", {x, indices}, {{"axis", axis}});
}

Value* Take(Builder& b, Value* x, Value* indices, int64_t axis) {
  // Of a block of strings onnxruntime copies only the first, so they are taken one by one.
  if (b.TypeOf(x) == ir::kString && axis != -1 && b.RankOf(x) != axis + 1) {
    Value* offsets = ReshapeExactly(b, Iota(b, b.Op("Size", {x})), ShapeOf(b, x));
    return b.OpAt(10, "Gather", {Reshape(b, x, {-1}), Take(b, offsets, indices, axis)});
  }
  return b.OpAt(10, "Gather", {x, indices}, {{"axis", axis}});
}

Value* Reduce(Builder& b, std::string_view op, Value* x, const Ints& axes, bool keep_axes) {
  if (axes.empty()) return b.Op(op, {x}, {{"keepdims", keep_axes}});
  // onnxruntime does not reduce an empty tensor along a negative axis. An axis that is kept broadcasts all the same.
  const Ints counted = keep_axes ? axes : NeedAxes(b, x, axes).value_or(axes);
  if (op == "ReduceSum") return b.Op(op, {x, b.Int64s(counted)}, {{"keepdims", keep_axes}});
  return b.Op(op, {x}, {{"axes", counted}, {"keepdims", keep_axes}});
}

Value* Filled(Builder& b, Value* shape, DataType type, double value) {
  if (!IsPlainNumber(type) || type == ir::kBfloat16) return b.Op("Expand", {b.Scalar(type, value), shape});
  return b.Op("ConstantOfShape", {shape}, {{"value", Literal::OfNumbers(type, {1}, {value}).ToProto()}});
}

Value* Pad(Builder& b, Value* x, absl::Span<const int64_t> pads, double value) {
  return AllEqual(pads, 0) ? x : b.Op("Pad", {x, b.Int64s(pads), value == 0 ? nullptr : Like(b, x, value)});
}

Value* Extreme(Builder& b, DataType type, bool highest) {
  if (ir::IsFloating(type)) {
    const double largest = type == ir::kFloat16    ? 65504
                           : type == ir::kBfloat16 ? 0x1.fep127
                           : type == ir::kFloat    ? std::numeric_limits<float>::max()
                                                   : std::numeric_limits<double>::max();
    return b.Scalar(type, highest ? largest : -largest);
  }
  const int64_t lowest = ir::IsSigned(type) ? INT64_MIN >> (64 - ir::Info(type).bits) : 0;
  return b.Const(Literal::OfInts(type, {}, {highest ? ~lowest : lowest}));
}

absl::StatusOr<Ints> NeedAxes(Builder& b, const Value* x, Ints axes, int64_t more) {
  for (int64_t& axis : axes) {
    ASSIGN_OR_RETURN(axis, b.NeedAxis(x, axis, more));
  }
  return axes;
}

absl::Status CountAxisFromFront(Builder& b) {
  if (b.Int("axis") >= 0) return absl::OkStatus();
  const Values inputs = b.inputs();
  // Any input of a Concat tells the rank.
  const auto ranked = std::ranges::find_if(inputs, [&](const Value* input) { return b.RankOf(input).has_value(); });
  ASSIGN_OR_RETURN(const int64_t axis,
                   b.NeedAxis(b.op() == "Concat" && ranked != inputs.end() ? *ranked : b.in(0), b.Int("axis")));
  b.Set("axis", axis);
  return absl::OkStatus();
}

absl::Status CountAxesFromFront(Builder& b) {
  const Ints given = b.IntList("axes");
  ASSIGN_OR_RETURN(Ints axes, NeedAxes(b, b.in(0), given, b.op() == "Unsqueeze" ? std::ssize(given) : 0));
  // The inference of the first Squeeze needs them in order.
  if (b.op() == "Squeeze") std::ranges::sort(axes);
  if (axes != given) b.Set("axes", axes);
  return absl::OkStatus();
}

absl::Status Because(std::string_view why, const absl::Status& status) {
  if (!absl::IsFailedPrecondition(status)) return status;
  return absl::FailedPreconditionError(absl::StrCat(why, ", and ", status.message()));
}

bool SameLength(Builder& b, const Value* x, int64_t x_axis, const Value* y, int64_t y_axis) {
  const auto dim = [&](const Value* value, int64_t axis) -> std::optional<Dim> {
    const int64_t rank = b.RankOf(value).value_or(0);
    if (axis < -rank || axis >= rank) return std::nullopt;
    return b.FactsOf(value).shape->at(axis < 0 ? axis + rank : axis);
  };
  return dim(x, x_axis) && dim(x, x_axis) == dim(y, y_axis);
}

bool SameShape(Builder& b, const Value* x, const Value* y) {
  return x == y || (b.FactsOf(x).shape && b.FactsOf(x).shape == b.FactsOf(y).shape);
}

bool IsNonNegative(Builder& b, const Value* x) {
  int budget = 32;
  return ProveNonNegative(b, x, budget);
}

Value* WrapIndices(Builder& b, Value* indices, Value* length) {
  if (IsNonNegative(b, indices)) return indices;
  const Literal *known = b.ConstantOf(indices), *count = b.ConstantOf(length);
  if (known && count && count->elements.size() == 1) {
    Ints wrapped = known->ints();
    for (int64_t& index : wrapped) index += index < 0 ? count->elements[0].i : 0;
    return b.Const(Literal::OfInts(ir::kInt64, known->dims, wrapped));
  }
  indices = Cast(b, indices, ir::kInt64);
  // Integers compare only from opset 9, and the sign survives any cast to float.
  Value* sign = b.target() < 9 ? Cast(b, indices, ir::kFloat) : indices;
  return Add(b, indices, Mul(b, Cast(b, Less(b, sign, Like(b, sign, 0)), ir::kInt64), length));
}

}  // namespace opshift
