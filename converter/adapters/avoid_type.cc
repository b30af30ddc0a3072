// Works around an element type that the target's version of an operator lacks, where that is exact.
#include <algorithm>
#include <cmath>

#include "absl/algorithm/container.h"
#include "absl/strings/str_split.h"
#include "converter/adapters/adapters.h"
#include "converter/adapters/families.h"
#include "converter/patterns/filling.h"

namespace opshift {
namespace {

bool IsAmong(std::string_view op, std::string_view ops) { return absl::c_linear_search(absl::StrSplit(ops, ' '), op); }

// These only move or compare elements, so any type that holds the values will do.
constexpr std::string_view kSelecting =
    "Abs ArgMax ArgMin Clip Compress Concat DepthToSpace Equal Expand Flatten Gather GatherElements GatherND Greater "
    "GreaterOrEqual Identity Less LessOrEqual Max MaxPool Min NonZero Pad ReduceMax ReduceMin Relu Reshape "
    "ReverseSequence Scatter ScatterElements ScatterND Shape Sign Size Slice SpaceToDepth Split Squeeze Tile TopK "
    "Transpose Unsqueeze Where";
// These wrap around, so a wider integer has the right low bits.
constexpr std::string_view kWrapping = "Add CumSum Div MatMul Mul Neg PRelu ReduceProd ReduceSum Sub";
// For these the type is the point.
constexpr std::string_view kTyped = "BitCast Cast CastLike Constant DequantizeLinear If Loop QuantizeLinear Scan";

std::optional<DataType> WiderType(const std::string& op, const Parameter& parameter, DataType type) {
  const int bits = ir::Info(type).bits;
  std::vector<DataType> choices;
  if (ir::IsFloating(type)) {
    if (bits <= 16 && !IsAmong(op, kTyped)) choices = {ir::kFloat};
  } else if (op == "Erf") {
    choices = {ir::kFloat};  // Its integer results are -1, 0 and 1.
  } else if (type == ir::kBool && op == "ReduceMin") {
    choices = {ir::kFloat};  // Over no integers onnxruntime gives 0, and over no bools the answer is true.
  } else if ((ir::IsInteger(type) || type == ir::kBool) && (IsAmong(op, kSelecting) || IsAmong(op, kWrapping))) {
    if (bits <= 16) choices.push_back(ir::kInt32);
    if (bits <= 32 || op == "Equal") choices.push_back(ir::kInt64);
    if (bits <= 32 && IsAmong(op, kSelecting)) choices.push_back(bits <= 16 ? ir::kFloat : ir::kDouble);
  }
  const auto allowed = std::ranges::find_if(choices, [&](DataType choice) { return parameter.Allows(choice); });
  return allowed == choices.end() ? std::nullopt : std::optional(*allowed);
}

Value* Narrow(Builder& b, Value* wide, DataType type) {
  // Over no elements these give the wider type's limit.
  if ((b.op() == "ReduceMax" || b.op() == "ReduceMin") && !ir::IsFloating(type)) {
    if (type == ir::kBool) return Greater(b, wide, Like(b, wide, 0));
    const bool min = b.op() == "ReduceMin";
    if (b.FactsOf(b.in(0)).element_count().value_or(0) == 0)
      wide = b.Op(min ? "Min" : "Max", {wide, CastLike(b, Extreme(b, type, min), wide)});
  }
  const bool float8 = ir::IsFloating(type) && ir::Info(type).bits == 8;
  return float8 ? b.OpAt(b.target(), "Cast", {wide}, {{"to", type}, {"saturate", 0}}) : Cast(b, wide, type);
}

absl::Status CastAround(Builder& b, const Parameter& parameter, DataType type, DataType wide) {
  Values inputs = b.inputs();
  for (size_t i = 0; i < inputs.size(); ++i) {
    if (inputs[i] && b.version().input(i)->variable == parameter.variable) inputs[i] = Cast(b, inputs[i], wide);
  }
  const auto own_type = [&](size_t i) { return b.TypeOf(b.out(i)) == type && !b.version().output(i)->Allows(type); };
  if (own_type(0) && b.version().attribute("dtype")) b.Set("dtype", wide);
  Values outputs = b.Again(inputs, b.output_count());
  for (size_t i = 0; i < outputs.size(); ++i) {
    if (own_type(i) || b.version().output(i)->variable == parameter.variable) outputs[i] = Narrow(b, outputs[i], type);
  }
  return b.Replace(outputs);
}

absl::Status SelectByComparing(Builder& b) {
  Value* y = b.in(0);
  const Values others = b.op() == "Relu" ? Values{y, Like(b, y, 0)} : b.inputs();
  for (size_t i = 1; i < others.size(); ++i) {
    if (!others[i]) continue;
    const bool min = b.op() == "Min" || (b.op() == "Clip" && i == 2);
    Value* stays = min ? Less(b, y, others[i]) : Greater(b, y, others[i]);
    // onnxruntime has no Where for wide unsigned integers, and int64 keeps their bits.
    const DataType type = b.TypeOf(y), carrier = ir::IsUnsigned(type) ? ir::kInt64 : type;
    y = Cast(b, Where(b, stays, Cast(b, y, carrier), Cast(b, others[i], carrier)), type);
  }
  return b.Replace(y);
}

// The inputs of a comparison, for new nodes: before opset 7, `axis` says where the second one broadcasts.
Values Compared(Builder& b) {
  if (!b.Has("axis")) return b.inputs();
  const int64_t rank = b.RankOf(b.in(0)).value_or(0) - b.Int("axis");
  return {b.in(0), Unsqueeze(b, b.in(1), Sequence(b.RankOf(b.in(1)).value_or(rank), rank))};
}

// Rounding to float keeps the order, and where it makes two integers equal their difference cannot overflow.
absl::Status OrderInFloat(Builder& b) {
  const bool greater = b.op() == "Greater";
  const Values inputs = Compared(b);
  Value *high = inputs[greater ? 0 : 1], *low = inputs[greater ? 1 : 0];
  const auto real = [&](Value* x) { return Cast(b, x, ir::kFloat); };
  const auto is_small = [&](const Value* x) {
    const Literal* known = b.ConstantOf(x);
    return known && std::ranges::all_of(known->numbers(), [](double v) { return std::abs(v) < 0x1p24; });
  };
  Value *x = real(high), *y = real(low);
  if (is_small(high) || is_small(low)) return b.Replace(Greater(b, x, y));
  Value* ahead = Greater(b, real(Sub(b, Cast(b, high, ir::kInt64), Cast(b, low, ir::kInt64))), Like(b, x, 0));
  return b.Replace(b.Op("Or", {Greater(b, x, y), b.Op("And", {ahead, b.Op("Not", {Less(b, x, y)})})}));
}

// Neither is less, and neither is NaN.
absl::Status EqualByOrder(Builder& b) {
  const Values inputs = Compared(b);
  Value* y = b.Op("Not", {b.Op("Or", {Less(b, inputs[0], inputs[1]), Greater(b, inputs[0], inputs[1])})});
  for (Value* x : inputs) {
    const Literal* known = b.ConstantOf(x);
    if (known && std::ranges::none_of(known->numbers(), [](double v) { return std::isnan(v); })) continue;
    y = b.Op("And", {y, b.Op("Not", {b.Op("IsNaN", {x})})});
  }
  return b.Replace(y);
}

absl::Status CopySequence(Builder& b, const Facts& facts) {
  if (!b.out(0)->is_output()) {
    b.Redirect(0, b.in(0));
    return b.Replace(Values{});
  }
  if (!facts.container->has_sequence_type() || b.target() < 11) return absl::OkStatus();
  // A graph's output needs a node of its own. The element is of the sequence's shape, or inference would lose that.
  const Facts element =
      FactsFromType(facts.container->sequence_type().elem_type(), [](const std::string&) { return -1; });
  if (element.type == ir::kUndefined) return absl::OkStatus();
  Ints dims;
  for (int64_t axis = 0; axis < element.rank().value_or(0); ++axis) dims.push_back(element.length(axis).value_or(0));
  Value* longer = b.Op("SequenceInsert", {b.in(0), Filled(b, b.Int64s(dims), element.type, 0)});
  return b.Replace(b.Op("SequenceErase", {longer}));
}

}  // namespace

absl::Status AvoidType(Builder& b, const Parameter& parameter, const Facts& facts) {
  const std::string& op = b.op();
  if (!b.node().domain().empty()) return absl::OkStatus();
  if (facts.container) return op == "Identity" ? CopySequence(b, facts) : absl::OkStatus();
  const DataType type = facts.type;
  if (ir::Info(type).opset > b.target()) return absl::OkStatus();
  if (op == "ConstantOfShape") return FillByExpanding(b);
  if (op == "Equal" && ir::IsFloating(type) && b.target() < 11) return EqualByOrder(b);
  // Doubles would hold only 32 bits, and few accelerators have them.
  if (ir::IsInteger(type) && ir::Info(type).bits >= 32 && IsAmong(op, "Clip Max Min Relu")) return SelectByComparing(b);
  if (ir::IsInteger(type) && ir::Info(type).bits == 64 && IsAmong(op, "Greater Less")) return OrderInFloat(b);
  const std::optional<DataType> wide = WiderType(op, parameter, type);
  return wide ? CastAround(b, parameter, type, *wide) : absl::OkStatus();
}

}  // namespace opshift
