// Einsum, as one MatMul or Mul for each pair of operands.
#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "converter/lowerings/families.h"

namespace opshift {
namespace {

// A letter names an axis. Those of an ellipsis are -1, -2, ... from the right.
using Labels = Ints;
// For the row or column that a MatMul needs and an operand lacks.
constexpr int64_t kNoRow = 0, kNoColumn = 1;

struct Operand {
  Value* value;
  Labels labels;
};

bool Has(const Labels& labels, int64_t label) { return std::ranges::find(labels, label) != labels.end(); }
int64_t AxisOf(const Labels& labels, int64_t label) { return std::ranges::find(labels, label) - labels.begin(); }

template <typename Predicate>
Labels Those(Labels labels, Predicate keep) {
  std::erase_if(labels, [&](int64_t label) { return !keep(label); });
  return labels;
}

Labels operator+(Labels first, const Labels& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

// In `term`, one dot stands for an ellipsis.
Labels ParseTerm(std::string_view term, int64_t ellipsis_rank) {
  Labels labels;
  for (const char letter : term) labels = labels + (letter == '.' ? Sequence(-ellipsis_rank, 0) : Labels{letter});
  return labels;
}

// Puts the axes in `order`, with length 1 for those that the operand lacks, and leaves leading ones of those to
// broadcasting while at least `least_rank` remain.
Value* Arrange(Builder& b, const Operand& x, Labels order, size_t least_rank = 0) {
  while (order.size() > least_rank && !Has(x.labels, order.front())) order.erase(order.begin());
  Ints perm, missing;
  for (int64_t axis = 0; axis < std::ssize(order); ++axis) {
    Has(x.labels, order[axis]) ? perm.push_back(AxisOf(x.labels, order[axis])) : missing.push_back(axis);
  }
  return Unsqueeze(b, Transpose(b, x.value, perm), missing);
}

// Moves the axes to the end and joins them, under the label of the first.
void JoinAxes(Builder& b, Operand& x, const Ints& axes) {
  const Ints others = Those(Sequence(0, std::ssize(x.labels)), [&](int64_t axis) { return !Has(axes, axis); });
  Value* moved = Transpose(b, x.value, others + axes);
  Value* length = Length(b, x.value, axes[0]);
  for (size_t i = 1; i < axes.size(); ++i) length = Mul(b, length, Length(b, x.value, axes[i]));
  Labels labels = others + Ints{axes[0]};
  for (int64_t& axis : labels) axis = x.labels[axis];
  x = {ReshapeExactly(b, moved, Concat(b, {ShapeOf(b, moved, 0, std::ssize(others)), length})), labels};
}

void TakeDiagonals(Builder& b, Operand& x) {
  for (int64_t axis = 0; axis < std::ssize(x.labels); ++axis) {
    const int64_t first = AxisOf(x.labels, x.labels[axis]);
    if (first == axis) continue;
    Value* length = ScalarLength(b, x.value, axis);
    JoinAxes(b, x, {first, axis});
    x.value = Take(b, x.value, Mul(b, Iota(b, length), Add(b, length, b.Int64(1))), std::ssize(x.labels) - 1);
    axis = 0;
  }
}

Ints AxesOf(const Operand& x, Labels labels) {
  for (int64_t& label : labels) label = AxisOf(x.labels, label);
  return labels;
}

void SumAllBut(Builder& b, Operand& x, const Labels& needed) {
  const Ints axes = AxesOf(x, Those(x.labels, [&](int64_t label) { return !Has(needed, label); }));
  if (!axes.empty())
    x = {Reduce(b, "ReduceSum", x.value, axes, false),
         Those(x.labels, [&](int64_t label) { return Has(needed, label); })};
}

Operand Multiply(Builder& b, Operand x, Operand y, const Labels& needed) {
  // A length of 1 broadcasts, which the inner axis of a MatMul does not; summing each side first is the same.
  const Labels inner = Those(x.labels, [&](int64_t label) {
    if (!Has(y.labels, label) || Has(needed, label)) return false;
    return (b.LengthOf(x.value, AxisOf(x.labels, label)) == 1) == (b.LengthOf(y.value, AxisOf(y.labels, label)) == 1);
  });
  SumAllBut(b, x, needed + inner);
  SumAllBut(b, y, needed + inner);
  const Labels rows = Those(x.labels, [&](int64_t label) { return !Has(y.labels, label); });
  const Labels columns = Those(y.labels, [&](int64_t label) { return !Has(x.labels, label); });
  if (inner.empty())
    return {Mul(b, x.labels.empty() ? x.value : Arrange(b, x, x.labels + columns), Arrange(b, y, x.labels + columns)),
            x.labels + columns};

  const int64_t row = rows.empty() ? kNoRow : rows.back(), column = columns.empty() ? kNoColumn : columns.back();
  const Labels batch =
      Those(x.labels + columns, [&](int64_t label) { return !Has(inner, label) && label != row && label != column; });
  if (inner.size() > 1) {
    JoinAxes(b, x, AxesOf(x, inner));
    JoinAxes(b, y, AxesOf(y, inner));
  }
  Operand product = {b.Op("MatMul", {Arrange(b, x, batch + Labels{row, inner[0]}, 2),
                                     Arrange(b, y, batch + Labels{inner[0], column}, 2)}),
                     batch + Labels{row, column}};
  const auto real = [](int64_t label) { return label != kNoRow && label != kNoColumn; };
  return {Squeeze(b, product.value, AxesOf(product, Those(product.labels, std::not_fn(real)))),
          Those(product.labels, real)};
}

absl::Status Einsum(Builder& b) {
  const std::string equation = absl::StrReplaceAll(b.String("equation"), {{" ", ""}, {"...", "."}});
  const std::vector<std::string> sides = absl::StrSplit(equation, "->"), terms = absl::StrSplit(sides[0], ',');
  const auto well_formed = [](const std::string& term) {
    return std::ranges::count(term, '.') <= 1 &&
           std::ranges::all_of(term, [](char c) { return c == '.' || absl::ascii_isalpha(c); });
  };
  if (sides.size() > 2 || terms.size() != b.inputs().size() || !std::ranges::all_of(terms, well_formed) ||
      (sides.size() == 2 && !well_formed(sides[1]))) {
    return Malformed("its equation does not fit its inputs");
  }
  std::vector<Operand> operands;
  Labels all;
  int64_t widest = 0;
  for (size_t i = 0; i < terms.size(); ++i) {
    const bool ellipsis = terms[i].find('.') != std::string::npos;
    ASSIGN_OR_RETURN(const int64_t rank, ellipsis ? b.NeedRank(b.in(i)) : b.RankOf(b.in(i)).value_or(terms[i].size()));
    const int64_t hidden = ellipsis ? rank + 1 - std::ssize(terms[i]) : 0;
    operands.push_back({Widen(b, b.in(i)), ParseTerm(terms[i], hidden)});
    if (std::ssize(operands.back().labels) != rank) return Malformed("its equation does not fit the rank of an input");
    all = all + operands.back().labels;
    widest = std::max(widest, hidden);
  }
  // Without an arrow, the output has the letters that appear once, in order.
  Labels output = Sequence(-widest, 0) +
                  Those(Sequence('A', 'z' + 1), [&](int64_t label) { return std::ranges::count(all, label) == 1; });
  if (sides.size() == 2) output = ParseTerm(sides[1], widest);
  if (std::ranges::any_of(output,
                          [&](int64_t label) { return !Has(all, label) || std::ranges::count(output, label) > 1; })) {
    return Malformed("its output names an axis twice, or one that no input has");
  }

  for (Operand& operand : operands) TakeDiagonals(b, operand);
  Operand result = operands[0];
  for (size_t i = 1; i < operands.size(); ++i) {
    Labels needed = output;
    for (size_t later = i + 1; later < operands.size(); ++later) needed = needed + operands[later].labels;
    result = Multiply(b, result, operands[i], needed);
  }
  SumAllBut(b, result, output);
  return b.Replace(Unwiden(b, Arrange(b, result, output), b.in(0)));
}

constexpr Lowering kLowerings[] = {
    {.ops = "Einsum",
     .lower = Einsum,
     .how = "Transpose, MatMul and ReduceSum; diagonals by Gather",
     .conditions = "Known ranks where there is an ellipsis"},
};

}  // namespace

Lowerings EinsumLowerings() { return kLowerings; }

}  // namespace opshift
