// BatchNormalization, InstanceNormalization and GroupNormalization.
#include <algorithm>

#include "converter/adapters/families.h"

namespace opshift {
namespace {

// Opsets 7 to 13 tell training by the outputs alone.
bool NamesStatistics(Builder& b) {
  return std::ranges::any_of(b.node().outputs().subspan(1), [](const Value* output) { return output != nullptr; });
}

bool UsesOutputsFrom(Builder& b, size_t first) {
  return std::ranges::any_of(Sequence(static_cast<int64_t>(first), std::ssize(b.node().outputs())),
                             [&](int64_t i) { return b.Used(i); });
}

absl::Status NeedImages(Builder& b) {
  ASSIGN_OR_RETURN(const int64_t rank, b.NeedRank(b.in(0)));
  if (rank != 4) return Refuse("before opset 6 its input must have rank 4");
  if (b.op() == "BatchNormalization") b.Set("consumed_inputs", Ints{0, 0, 0, 1, 1});
  return absl::OkStatus();
}

absl::Status ModeToOutputs(Builder& b) {
  if (b.Int("is_test")) {
    if (UsesOutputsFrom(b, 1)) return Refuse("it gives statistics in test mode, where they are not defined");
    b.SetOutputCount(1);
  } else if (b.Has("is_test") || NamesStatistics(b)) {
    b.SetOutputCount(5);
  } else {
    b.host().Warn("a BatchNormalization without is_test and with one output was taken to be in test mode");
  }
  b.Drop("is_test");
  // The parameters were one for each channel whatever `spatial` said. From opset 7 it decides their shape.
  if (b.Int("spatial") == 0 && b.RankOf(b.in(1)) == 1 && b.RankOf(b.in(0)) != 2) {
    if (NamesStatistics(b)) return Refuse("it trains on each element, with parameters for each channel");
    b.Drop("spatial");
  }
  return absl::OkStatus();
}

// With spatial=0 each element of a sample is a channel of its own.
absl::Status AvoidPerElementStatistics(Builder& b) {
  const bool spatial = b.Int("spatial") != 0;
  b.Drop("spatial");
  if (spatial || b.RankOf(b.in(0)) == 2 || (b.RankOf(b.in(1)) == 1 && !NamesStatistics(b))) return absl::OkStatus();
  Values inputs = {b.Op("Flatten", {b.in(0)})};
  for (size_t i = 1; i < 5; ++i) inputs.push_back(Reshape(b, b.in(i), {-1}));
  Values outputs = b.Again(inputs, NamesStatistics(b) ? 5 : 1);
  for (size_t i = 0; i < outputs.size(); ++i)
    outputs[i] = ReshapeExactly(b, outputs[i], ShapeOf(b, b.in(i == 0 ? 0 : 3)));
  return b.Replace(outputs);
}

absl::Status ModeToTestFlag(Builder& b) {
  if (!NamesStatistics(b)) b.Set("is_test", 1);
  return b.Int("spatial") ? absl::OkStatus() : AvoidPerElementStatistics(b);
}

absl::Status ModeToAttribute(Builder& b) {
  if (UsesOutputsFrom(b, 3)) return Refuse("its saved mean or variance is used, and opset 14 removed them");
  const bool training = NamesStatistics(b);
  if (training) b.Set("training_mode", 1);
  if (b.output_count() > 1) b.SetOutputCount(training ? 3 : 1);
  return absl::OkStatus();
}

// Where the first `tied` inputs differ in type, computes in one that holds them all.
absl::Status TieTypes(Builder& b, size_t tied, size_t output_count) {
  Values inputs = b.inputs();
  const DataType type = b.TypeOf(inputs[0]);
  const auto differs = [&](const Value* input) { return b.TypeOf(input) != type && b.TypeOf(input) != ir::kUndefined; };
  if (type == ir::kUndefined || std::ranges::none_of(ValueSpan(inputs).first(tied), differs)) return absl::OkStatus();
  const bool doubles = std::ranges::any_of(inputs, [&](const Value* input) { return b.TypeOf(input) == ir::kDouble; });
  const DataType wide = doubles ? ir::kDouble : ir::kFloat;
  for (size_t i = 0; i < inputs.size(); ++i) {
    // In training onnxruntime updates the running statistics in place, so their Cast must not fold to a constant.
    const bool updated = output_count > 1 && i >= 3 && b.TypeOf(inputs[i]) != wide;
    inputs[i] = updated ? b.Emit("", kDialect, "Cast", {inputs[i]}, {{"to", wide}}, 1)[0] : Cast(b, inputs[i], wide);
  }
  Values outputs = b.Again(inputs, output_count);
  for (size_t i = 0; i < outputs.size(); ++i) outputs[i] = CastLike(b, outputs[i], b.in(i == 0 ? 0 : 3));
  return b.Replace(outputs);
}

absl::Status ModeFromAttribute(Builder& b) {
  const size_t outputs = b.Int("training_mode") ? 5 : 1;
  b.Drop("training_mode");
  if (outputs == 1 && UsesOutputsFrom(b, 1)) return Malformed("it gives statistics outside training mode");
  if (b.output_count() != outputs) b.SetOutputCount(outputs);
  return TieTypes(b, 5, outputs);
}

absl::Status TieScaleType(Builder& b) { return TieTypes(b, 3, b.output_count()); }

absl::Status RepeatForEachChannel(Builder& b) {
  Value* x = b.in(0);
  if (b.Int("num_groups") < 1) return Malformed("num_groups must be positive");
  Value* repeats = Concat(b, {b.Int64s({1}), Div(b, Length(b, x, 1), b.Int64(b.Int("num_groups")))});
  for (const size_t input : {1, 2})
    b.SetInput(input, Reshape(b, b.Op("Tile", {Unsqueeze(b, b.in(input), {1}), repeats}), {-1}));
  // Float, the new default, is no worse than the 16-bit types that the old version computed in.
  if (b.TypeOf(x) == ir::kDouble) b.Set("stash_type", ir::kDouble);
  return absl::OkStatus();
}

constexpr Rule kRules[] = {
    {.ops = "BatchNormalization InstanceNormalization",
     .since = 6,
     .down = NeedImages,
     .change = "`consumed_inputs` is removed; any rank",
     .conditions = "Down: rank 4"},
    {.ops = "BatchNormalization",
     .since = 7,
     .up = ModeToOutputs,
     .down = ModeToTestFlag,
     .change = "`is_test` is removed, and the outputs tell the mode",
     .conditions = "Up: no `is_test` and one output is test mode, with a warning"},
    {.ops = "BatchNormalization", .since = 9, .up = AvoidPerElementStatistics, .change = "`spatial` is removed"},
    {.ops = "BatchNormalization",
     .since = 14,
     .up = ModeToAttribute,
     .down = ModeFromAttribute,
     .change = "`training_mode` appears, the saved statistics are removed, and the running ones have their own type",
     .conditions = "Up: the saved statistics are unused"},
    {.ops = "BatchNormalization", .since = 15, .down = TieScaleType, .change = "Scale and bias have their own type"},
    {.ops = "GroupNormalization",
     .since = 21,
     .up = RepeatForEachChannel,
     .change = "Scale and bias are for each channel, not each group; `stash_type` appears",
     .conditions = "Down: lowered, because the older version is deprecated"},
};

}  // namespace

Rules NormalizationRules() { return kRules; }

}  // namespace opshift
