// If, Loop, Scan, and the operators that look into an optional.
#include <algorithm>

#include "converter/adapters/families.h"

namespace opshift {
namespace {

absl::Status NeedEqualBranches(Builder& b) {
  const ir::Attribute *yes = b.Attribute("then_branch"), *no = b.Attribute("else_branch");
  const auto same = [&](const Value* x, const Value* y) { return SameShape(b, x, y); };
  if (yes && no && std::ranges::equal(yes->graph()->outputs(), no->graph()->outputs(), same)) return absl::OkStatus();
  return Refuse("before opset 11 both branches must give one shape, and these may not");
}

// onnxruntime 1.7 and 1.9 crash on loading a Loop without `cond`. With one, the body could end the loop, so it must
// never want to.
absl::Status SpellOutCondition(Builder& b) {
  const ir::Attribute* attribute = b.node().FindAttribute("body");
  const ir::Graph* body = attribute ? attribute->graph() : nullptr;  // Null where it comes from a function's caller.
  if (b.in(1) || !body || body->inputs().size() < 2 || body->outputs().empty()) return absl::OkStatus();
  const Value *given = body->inputs()[1], *next = body->outputs()[0];
  while (next->producer() && next->producer()->op_type() == "Identity" && next->producer()->domain().empty() &&
         next->producer()->input(0)) {
    next = next->producer()->input(0);
  }
  if (next != given && b.IntsOf(next) != Ints{1}) return absl::OkStatus();
  const int rank = given->declared_type() ? given->declared_type()->tensor_type().shape().dim_size() : 0;
  b.SetInput(1, b.Const(Literal::OfInts(ir::kBool, Ints(rank, 1), {1})));
  return absl::OkStatus();
}

// The loop-carried values, which come first among the inputs and the outputs.
absl::StatusOr<size_t> StateCount(Builder& b, size_t inputs) {
  const auto scanned = static_cast<size_t>(b.Int("num_scan_inputs"));
  if (scanned < 1 || scanned > inputs || inputs - scanned > b.output_count())
    return Malformed("num_scan_inputs is out of range");
  return inputs - scanned;
}

// Runs the node on one item of the batch, given without the batch axis. `length` may be null.
Values ScanOneItem(Builder& b, Values inputs, size_t states, Value* length) {
  Value* longest = length ? Length(b, inputs[states], 0) : nullptr;
  for (size_t i = states; length && i < inputs.size(); ++i) inputs[i] = Slice(b, inputs[i], 0, b.Int64s({0}), length);
  Values outputs = b.Again(inputs, b.output_count());
  for (size_t i = states; length && i < outputs.size(); ++i) {
    outputs[i] =
        b.OpAt(18, "Pad", {outputs[i], Concat(b, {b.Int64s({0}), Sub(b, longest, length)}), nullptr, b.Int64s({0})});
  }
  return outputs;
}

absl::Status ScanOverBatch(Builder& b) {
  Values inputs = b.inputs();
  Value* lengths = inputs[0];
  inputs.erase(inputs.begin());
  ASSIGN_OR_RETURN(const size_t states, StateCount(b, inputs.size()));
  if (b.Has("directions")) b.Set("scan_input_directions", b.IntList("directions"));
  b.Drop("directions");

  if (!lengths && b.LengthOf(inputs[states], 0) == 1) {
    for (Value*& input : inputs) input = Squeeze(b, input, {0});
    Values outputs = ScanOneItem(b, inputs, states, nullptr);
    for (Value*& output : outputs) output = Unsqueeze(b, output, {0});
    return b.Replace(outputs);
  }
  if (lengths) inputs.push_back(Unsqueeze(b, lengths, {1}));
  std::vector<Facts> items;
  for (const Value* input : inputs) {
    Facts& item = items.emplace_back(Facts{.type = b.TypeOf(input), .shape = b.FactsOf(input).shape});
    if (item.rank() > 0) item.shape->erase(item.shape->begin());
  }
  ir::Graph* body = b.Subgraph(items, [&](ValueSpan item) {
    return ScanOneItem(b, Values(item.begin(), item.end() - (lengths ? 1 : 0)), states,
                       lengths ? item.back() : nullptr);
  });
  return b.Replace(
      b.Emit("", 9, "Scan", inputs, {{"body", body}, {"num_scan_inputs", inputs.size()}}, b.output_count()));
}

absl::Status ScanBatchOfOne(Builder& b) {
  Values inputs = b.inputs();
  ASSIGN_OR_RETURN(const size_t states, StateCount(b, inputs.size()));
  const Ints input_axes = b.IntList("scan_input_axes", Ints(inputs.size()));
  const Ints output_axes = b.IntList("scan_output_axes", Ints(b.output_count()));
  const Ints reversed = b.IntList("scan_output_directions", Ints(b.output_count()));
  if (b.Has("scan_input_directions")) b.Set("directions", b.IntList("scan_input_directions"));
  for (const char* name : {"scan_input_axes", "scan_output_axes", "scan_input_directions", "scan_output_directions"})
    b.Drop(name);

  for (size_t i = 0; i < inputs.size(); ++i) {
    if (i >= states && input_axes.at(i - states) != 0) {
      ASSIGN_OR_RETURN(const int64_t rank, b.NeedRank(inputs[i]));
      inputs[i] = MoveAxis(b, inputs[i], rank, input_axes[i - states], 0);
    }
    inputs[i] = Unsqueeze(b, inputs[i], {0});
  }
  inputs.insert(inputs.begin(), nullptr);
  Values outputs = b.Again(inputs, b.output_count());
  for (size_t i = 0; i < outputs.size(); ++i) {
    outputs[i] = Squeeze(b, outputs[i], {0});
    if (i < states) continue;
    if (reversed.at(i - states)) outputs[i] = Reverse(b, outputs[i], 0);
    if (output_axes.at(i - states) == 0) continue;
    ASSIGN_OR_RETURN(const int64_t rank, b.NeedRank(outputs[i]));
    outputs[i] = MoveAxis(b, outputs[i], rank, 0, output_axes[i - states]);
  }
  return b.Replace(outputs);
}

absl::Status CountScanAxesFromFront(Builder& b) {
  ASSIGN_OR_RETURN(const size_t states, StateCount(b, b.node().inputs().size()));
  for (const bool input : {true, false}) {
    const char* name = input ? "scan_input_axes" : "scan_output_axes";
    Ints axes = b.IntList(name);
    for (size_t i = 0; i < axes.size(); ++i) {
      ASSIGN_OR_RETURN(axes[i], b.NeedAxis(input ? b.in(states + i) : b.out(states + i), axes[i]));
    }
    if (axes != b.IntList(name)) b.Set(name, axes);
  }
  return absl::OkStatus();
}

absl::Status ResolvePlainInput(Builder& b) {
  const Facts& facts = b.FactsOf(b.in(0));
  if (facts.container && facts.container->has_optional_type()) return absl::OkStatus();
  if (b.in(0) && !facts.container) RETURN_IF_ERROR(b.NeedType(b.in(0)).status());
  return b.Replace(b.op() == "OptionalHasElement" ? b.Scalar(ir::kBool, b.in(0) ? 1 : 0) : b.in(0));
}

constexpr Rule kRules[] = {
    {.ops = "If",
     .since = 11,
     .down = NeedEqualBranches,
     .change = "The branches may give different shapes",
     .conditions = "Down: provably equal shapes"},
    {.ops = "Loop",
     .since = 16,
     .down = SpellOutCondition,
     .change = "More types",
     .conditions = "Down: an omitted `cond` becomes true if the body never clears it, for old runtimes"},
    {.ops = "Scan",
     .since = 9,
     .up = ScanOverBatch,
     .down = ScanBatchOfOne,
     .change = "The batch axis and `sequence_lens` are removed; axes and output directions appear",
     .conditions = "Up with `sequence_lens` below opset 11, and down with axes: known ranks"},
    {.ops = "Scan",
     .since = 11,
     .down = CountScanAxesFromFront,
     .change = "Negative axes",
     .conditions = "Down: known ranks"},
    {.ops = "OptionalGetElement OptionalHasElement",
     .since = 18,
     .down = ResolvePlainInput,
     .change = "The input may be a plain value, or absent"},
};

}  // namespace

Rules ControlFlowRules() { return kRules; }

}  // namespace opshift
