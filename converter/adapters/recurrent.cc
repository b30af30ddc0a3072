// RNN, GRU and LSTM.
#include "converter/adapters/families.h"

namespace opshift {
namespace {

absl::Status NameFinalState(Builder& b) {
  if (!b.out(1)) b.SetOutputCount(2);
  // The first version misspells its default.
  b.Set("direction", b.String("direction"));
  return absl::OkStatus();
}

absl::Status DropOutputSequence(Builder& b) {
  b.Drop("output_sequence");
  return absl::OkStatus();
}

absl::Status SetOutputSequence(Builder& b) {
  if (b.out(0)) b.Set("output_sequence", 1);
  return absl::OkStatus();
}

absl::Status PutTimeFirst(Builder& b) {
  if (b.Int("layout") == 0) return absl::OkStatus();
  b.Drop("layout");
  Values inputs = b.inputs();
  // The data, and the initial hidden and cell states.
  for (const size_t i : {0, 5, 6}) {
    if (b.in(i)) inputs[i] = Transpose(b, inputs[i], {1, 0, 2});
  }
  Values outputs = b.Again(inputs, b.output_count());
  for (size_t i = 0; i < outputs.size(); ++i)
    outputs[i] = Transpose(b, outputs[i], i == 0 ? Ints{2, 0, 1, 3} : Ints{1, 0, 2});
  return b.Replace(outputs);
}

constexpr Rule kRules[] = {
    {.ops = "GRU",
     .since = 3,
     .down = NameFinalState,
     .change = "`linear_before_reset` appears",
     .conditions = "Down: it is 0"},
    {.ops = "GRU LSTM RNN",
     .since = 7,
     .up = DropOutputSequence,
     .down = SetOutputSequence,
     .change = "`output_sequence` is removed"},
    {.ops = "GRU LSTM RNN", .since = 14, .down = PutTimeFirst, .change = "`layout` appears"},
};

}  // namespace

Rules RecurrentRules() { return kRules; }

}  // namespace opshift
