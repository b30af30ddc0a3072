// Dropout.
#include "converter/adapters/families.h"

namespace opshift {
namespace {

absl::Status DropTestFlag(Builder& b) {
  if (b.Int("is_test") || b.Float("ratio") == 0) {
    b.Drop("is_test");
    return absl::OkStatus();
  }
  if (b.target() < 12)
    return Refuse("it trains, which opsets 7 to 11 cannot say", "set is_test=1, or target opset 12 or later");
  const Values y = b.Emit("", 12, "Dropout", {b.in(0), b.Scalar(ir::kFloat, b.Float("ratio")), b.Scalar(ir::kBool, 1)},
                          {}, b.Used(1) ? 2 : 1);
  return b.Replace({y[0], b.Used(1) ? CastLike(b, y[1], b.in(0)) : nullptr});
}

absl::Status SetTestFlag(Builder& b) {
  b.Set("is_test", 1);
  return absl::OkStatus();
}

template <bool kUp>
absl::Status RetypeMask(Builder& b) {
  if (!b.Used(1)) {
    // Its declared type, if any, would be wrong.
    if (b.output_count() > 1) b.SetOutputCount(1);
    return absl::OkStatus();
  }
  const Values y = b.Again({b.in(0)}, 2);
  b.analysis().Define(y[1], {.type = kUp ? ir::kBool : b.TypeOf(b.in(0)), .shape = b.FactsOf(b.in(0)).shape});
  return b.Replace({y[0], kUp ? CastLike(b, y[1], b.in(0)) : Cast(b, y[1], ir::kBool)});
}

// Outside training the mask is all true from opset 12. Before, the text is silent and onnxruntime gives all false.
absl::Status KeepMask(Builder& b, bool value) {
  if (!b.Used(1)) return absl::OkStatus();
  return b.Replace({b.Again(b.inputs()), Filled(b, ShapeOf(b, b.in(0)), ir::kBool, value ? 1 : 0)});
}

absl::Status RatioToInput(Builder& b) {
  if (b.Has("ratio")) b.SetInput(1, b.Scalar(ir::kFloat, b.Float("ratio")));
  b.Drop("ratio");
  return KeepMask(b, false);
}

absl::Status RatioToAttribute(Builder& b) {
  const Literal* ratio = b.ConstantOf(b.in(1));
  if (b.in(2) && !(ratio && ratio->numbers().at(0) == 0)) {
    ASSIGN_OR_RETURN(const Ints training, b.NeedInts(b.in(2), "training_mode"));
    if (training.at(0)) return Refuse("it trains, which older opsets cannot say", "export the model for inference");
  }
  if (ratio) b.Set("ratio", ratio->numbers().at(0));
  b.Drop("seed");
  b.SetInputs({b.in(0)});
  return KeepMask(b, true);
}

constexpr Rule kRules[] = {
    {.ops = "Dropout",
     .since = 7,
     .up = DropTestFlag,
     .down = SetTestFlag,
     .change = "`is_test` is removed",
     .conditions = "Up in training mode: opset 12 or later"},
    {.ops = "Dropout", .since = 10, .up = RetypeMask<true>, .down = RetypeMask<false>, .change = "The mask is bool"},
    {.ops = "Dropout",
     .since = 12,
     .up = RatioToInput,
     .down = RatioToAttribute,
     .change = "`ratio` becomes an input, `training_mode` appears, and the mask is all true outside training",
     .conditions = "Down: not in training mode. A used mask keeps the values that onnxruntime gave it"},
};

}  // namespace

Rules DropoutRules() { return kRules; }

}  // namespace opshift
