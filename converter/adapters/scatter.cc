// The reductions of ScatterElements and ScatterND.
#include <algorithm>

#include "converter/adapters/families.h"
#include "converter/patterns/offsets.h"

namespace opshift {
namespace {

Value* Combine(Builder& b, const std::string& reduction, Value* x, Value* y) {
  const bool grows = reduction == "add" || reduction == "max";
  if (b.TypeOf(x) == ir::kBool) return b.Op(grows ? "Or" : "And", {x, y});
  if (reduction == "add" || reduction == "mul") return grows ? Add(b, x, y) : Mul(b, x, y);
  return b.Op(grows ? "Max" : "Min", {x, y});
}

bool HasDistinctIndices(Builder& b, bool by_tuples) {
  const Literal* indices = b.ConstantOf(b.in(1));
  if (!indices || indices->dims.empty()) return false;
  const int64_t rank = std::ssize(indices->dims), axis = b.Int("axis") < 0 ? b.Int("axis") + rank : b.Int("axis");
  const int64_t width = by_tuples ? indices->dims.back() : 1;
  const int64_t run = indices->dims.at(axis), stride = Product(absl::MakeConstSpan(indices->dims).subspan(axis + 1));
  absl::flat_hash_set<Ints> seen;
  for (int64_t at = 0; at < std::ssize(indices->elements); at += width) {
    Ints place = by_tuples ? Ints() : Ints{at / (run * stride), at % stride};
    for (int64_t i = 0; i < width; ++i) {
      const int64_t index = indices->elements.at(at + i).i;
      const std::optional<int64_t> length = b.LengthOf(b.in(0), by_tuples ? i : axis);
      if (index < 0 && !length) return false;
      place.push_back(index < 0 ? index + *length : index);
    }
    if (!seen.insert(std::move(place)).second) return false;
  }
  return true;
}

// Applies the updates one by one to `rows`, a matrix. `offsets` picks a row for each row of `updates`.
Value* UpdateInTurn(Builder& b, const std::string& reduction, Value* rows, Value* offsets, Value* updates) {
  Value* turns = ScalarLength(b, offsets, 0);
  Value* always = b.Scalar(ir::kBool, 1);
  ir::Graph* body = b.Subgraph({b.FactsOf(turns), b.FactsOf(always), b.FactsOf(rows)}, [&](ValueSpan in) {
    Value* turn = Unsqueeze(b, in[0], {0});
    Value* row = Take(b, offsets, turn);
    Value* combined = Combine(b, reduction, Take(b, in[2], row), Take(b, updates, turn));
    return Values{in[1], b.Op("ScatterND", {in[2], Unsqueeze(b, row, {1}), combined})};
  });
  return b.Emit("", kDialect, "Loop", {turns, always, rows}, {{"body", body}}, 1)[0];
}

absl::Status AvoidReduction(Builder& b) {
  const std::string reduction = b.String("reduction");
  if (reduction == "none" || (b.version().since == 18 && (reduction == "add" || reduction == "mul")))
    return absl::OkStatus();
  b.Drop("reduction");
  Value *data = b.in(0), *indices = b.in(1), *updates = b.in(2);
  const bool by_tuples = b.op() == "ScatterND";
  if (HasDistinctIndices(b, by_tuples)) {
    Value* old = by_tuples ? b.Op("GatherND", {data, indices})
                           : b.Op("GatherElements", {data, indices}, {{"axis", b.Int("axis")}});
    b.SetInput(2, Combine(b, reduction, old, updates));
    return absl::OkStatus();
  }
  RETURN_IF_ERROR(b.NeedType(data).status());
  Value *offsets = nullptr, *rows = nullptr;
  if (by_tuples) {
    ASSIGN_OR_RETURN(const RowOffsets found, TupleOffsets(b, data, indices, 0));
    offsets = found.offsets;
    rows = b.Op("Flatten", {data}, {{"axis", found.fixed_axes}});
    updates = b.Op("Flatten", {updates}, {{"axis", *b.RankOf(indices) - 1}});
  } else {
    ASSIGN_OR_RETURN(offsets, ElementOffsets(b, data, indices, b.Int("axis")));
    rows = Reshape(b, data, {-1, 1});
    updates = Reshape(b, updates, {-1, 1});
  }
  b.host().Warn(
      "a scatter that reduces over indices that may repeat became a Loop with a turn for each update, which is slow");
  return b.Replace(
      ReshapeExactly(b, UpdateInTurn(b, reduction, rows, Reshape(b, offsets, {-1}), updates), ShapeOf(b, data)));
}

constexpr std::string_view kConditions = "Down: a Loop, with a warning, unless the indices are constant and distinct";

constexpr Rule kRules[] = {
    {.ops = "ScatterElements ScatterND",
     .since = 16,
     .down = AvoidReduction,
     .change = "`reduction` appears: add and mul",
     .conditions = kConditions},
    {.ops = "ScatterElements ScatterND",
     .since = 18,
     .down = AvoidReduction,
     .change = "`reduction` gains max and min",
     .conditions = kConditions},
};

}  // namespace

Rules ScatterRules() { return kRules; }

}  // namespace opshift
