// Operators that pick elements by index.
#include "converter/adapters/families.h"
#include "converter/patterns/offsets.h"

namespace opshift {
namespace {

absl::Status WrapNegativeIndices(Builder& b) {
  b.SetInput(1, WrapIndices(b, b.in(1), ScalarLength(b, b.in(0), b.Int("axis"))));
  return absl::OkStatus();
}

absl::Status AvoidBatchAxes(Builder& b) { return b.Int("batch_dims") == 0 ? absl::OkStatus() : GatherNdByOffsets(b); }

absl::Status OneHotWithoutNegatives(Builder& b) {
  Value* indices = b.in(0);
  if (b.Int("axis") < -1) {
    ASSIGN_OR_RETURN(const int64_t axis, b.NeedAxis(indices, b.Int("axis"), 1));
    b.Set("axis", axis);
  }
  if (IsNonNegative(b, indices)) return absl::OkStatus();
  Value* depth = Reshape(b, Cast(b, b.in(1), ir::kInt64), {});
  Value* wrapped = WrapIndices(b, Cast(b, indices, ir::kInt64), depth);
  // What is still negative is out of range, and must stay so on runtimes that wrap at every opset.
  b.SetInput(0, CastLike(b, Where(b, Less(b, wrapped, b.Int64(0)), depth, wrapped), indices));
  return absl::OkStatus();
}

absl::Status CountToInput(Builder& b) {
  b.SetInput(1, b.Int64s({b.Int("k")}));
  b.Drop("k");
  return absl::OkStatus();
}

absl::Status CountToAttribute(Builder& b) {
  const int64_t axis = b.Int("axis");
  if (const std::optional<int64_t> length = b.LengthOf(b.in(0), axis); length && !b.IntsOf(b.in(1))) {
    b.Set("k", *length);
    Values sorted = b.Again({b.in(0)}, 2);
    for (Value*& output : sorted) output = Take(b, output, Iota(b, Reshape(b, b.in(1), {})), axis);
    return b.Replace(sorted);
  }
  ASSIGN_OR_RETURN(const Ints k, b.NeedInts(b.in(1), "K"));
  b.Set("k", k.at(0));
  b.SetInputs({b.in(0)});
  return absl::OkStatus();
}

absl::Status OnlyLargest(Builder& b) {
  if (b.Int("axis") < -1) RETURN_IF_ERROR(CountAxisFromFront(b));
  const bool largest = b.Int("largest") != 0;
  b.Drop("largest");
  b.Drop("sorted");
  if (largest) return absl::OkStatus();
  ASSIGN_OR_RETURN(const DataType type, b.NeedType(b.in(0)));
  if (ir::IsInteger(type) && ir::Info(type).bits == 64)
    return Refuse("no floating-point type holds every 64-bit integer");
  const DataType negatable = ir::IsFloating(type) ? type : ir::Info(type).bits <= 16 ? ir::kFloat : ir::kDouble;
  const Values y = b.Again({b.Op("Neg", {Cast(b, b.in(0), negatable)}), b.in(1)}, 2);
  return b.Replace({Cast(b, b.Op("Neg", {y[0]}), type), y[1]});
}

constexpr Rule kRules[] = {
    {.ops = "Compress",
     .since = 11,
     .down = CountAxisFromFront,
     .change = "Negative axes",
     .conditions = "Down: known rank"},
    {.ops = "Gather", .since = 11, .down = WrapNegativeIndices, .change = "Negative indices"},
    {.ops = "GatherND",
     .since = 12,
     .down = AvoidBatchAxes,
     .change = "`batch_dims` appears",
     .conditions = "Down: indices of known rank and width"},
    {.ops = "OneHot",
     .since = 11,
     .down = OneHotWithoutNegatives,
     .change = "Negative axes, and negative indices wrap",
     .conditions = "Up: negative indices wrap, as onnxruntime had them do before"},
    {.ops = "Scatter", .since = 11, .down = WrapNegativeIndices, .change = "Deprecated; negative indices"},
    {.ops = "TopK",
     .since = 10,
     .up = CountToInput,
     .down = CountToAttribute,
     .change = "`k` becomes an input",
     .conditions = "Down: a constant, or an axis of fixed length"},
    {.ops = "TopK",
     .since = 11,
     .down = OnlyLargest,
     .change = "`largest`, `sorted`, integers and negative axes appear",
     .conditions = "Down: no 64-bit integers"},
};

}  // namespace

Rules IndexingRules() { return kRules; }

}  // namespace opshift
