#include "tools/verify/compare.h"

#include <algorithm>
#include <cmath>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"

namespace opshift::verify {
namespace {

// Keeps a tensor of pure rounding noise from being held to a share of that noise.
constexpr double kLeastMagnitude = 0.01;

bool IsInexact(ir::DataType type) { return ir::IsFloating(type) || IsComplex(type); }

double ToleranceOf(ir::DataType type) {
  switch (type) {
    case ir::kDouble:
    case ir::kComplex128:
      return 1e-7;
    case ir::kFloat:
    case ir::kComplex64:
      return 1e-4;
    case ir::kFloat16:
      return 1e-2;
    case ir::kBfloat16:
      return 5e-2;
    default:
      return 0;  // The smaller floats are quantised values.
  }
}

double ToleranceOf(ir::DataType type, const Tolerance& tolerance) {
  if (!IsInexact(type)) return 0;
  const double own = ToleranceOf(type);
  return tolerance.chosen.value_or(own == 0 ? 0 : std::max(own, ToleranceOf(tolerance.coarsest)));
}

// An element near zero is often the difference of typical ones, and inherits their error. The median, unlike
// the maximum, is not swayed by the odd huge value of a mask.
double MedianMagnitude(const Data& tensor) {
  constexpr int64_t kMostSamples = 1 << 16;
  const int64_t count = NumberCount(tensor), step = (count / kMostSamples) | 1;
  std::vector<double> magnitudes;
  for (int64_t i = 0; i < count; i += step) {
    const double magnitude = std::abs(NumberAt(tensor, i));
    // Beyond this a value is a stand-in for infinity, of which a causal mask has more than of anything else.
    constexpr double kMaskFill = 1e4;
    if (magnitude > 0 && magnitude < kMaskFill) magnitudes.push_back(magnitude);
  }
  if (magnitudes.empty()) return 0;
  const auto middle = magnitudes.begin() + (magnitudes.size() - 1) / 2;
  std::ranges::nth_element(magnitudes, middle);
  return *middle;
}

std::string Position(const Data& tensor, int64_t index) {
  if (IsComplex(tensor.type)) index /= 2;
  std::vector<int64_t> position(tensor.shape.size());
  for (size_t axis = position.size(); axis-- > 0; index /= tensor.shape[axis])
    position[axis] = index % tensor.shape[axis];
  return absl::StrCat("[", absl::StrJoin(position, ","), "]");
}

Comparison Unlike(std::string detail) {
  return {.outcome = Outcome::kDiffer, .max_difference = INFINITY, .detail = std::move(detail)};
}

Comparison CompareStrings(const Data& expected, const Data& actual) {
  const auto [left, right] = std::ranges::mismatch(expected.strings, actual.strings);
  if (left == expected.strings.end()) return {};
  return Unlike(
      absl::StrFormat("at %s '%s' became '%s'", Position(expected, left - expected.strings.begin()), *left, *right));
}

Comparison CompareNumbers(const Data& expected, const Data& actual, double tolerance) {
  Comparison result = {.tolerance = tolerance};
  if (expected.bytes == actual.bytes) return result;
  const bool is_inexact = IsInexact(expected.type);
  const double typical = MedianMagnitude(expected) + kLeastMagnitude;
  const int64_t count = NumberCount(expected);
  int64_t beyond = 0, worst = 0;
  double worst_difference = 0;
  for (int64_t i = 0; i < count; ++i) {
    if (BitsAt(expected, i) == BitsAt(actual, i)) continue;
    const double a = NumberAt(expected, i), b = NumberAt(actual, i);
    if (std::isnan(a) && std::isnan(b)) continue;
    double difference = std::isfinite(a) && std::isfinite(b) ? std::abs(a - b) : INFINITY;
    // Two large integers may be the same double.
    if (!is_inexact) difference = std::max(difference, 1.0);
    result.max_difference = std::max(result.max_difference, difference);
    if (std::isfinite(difference) && difference <= tolerance * (std::abs(a) + typical)) continue;
    ++beyond;
    if (difference > worst_difference) std::tie(worst, worst_difference) = std::pair(i, difference);
  }
  if (beyond > 0) {
    result.outcome = Outcome::kDiffer;
    result.detail = absl::StrFormat("%d of %d values are off; at %s %.8g became %.8g", beyond, count,
                                    Position(expected, worst), NumberAt(expected, worst), NumberAt(actual, worst));
  }
  return result;
}

}  // namespace

Comparison Compare(const Data& expected, const Data& actual, const Tolerance& tolerance) {
  if (expected.kind != actual.kind || expected.type != actual.type || expected.shape != actual.shape ||
      expected.items.size() != actual.items.size()) {
    return Unlike(absl::StrCat(DescribeType(expected), " became ", DescribeType(actual)));
  }
  if (expected.kind == Data::Kind::kTensor) {
    return expected.type == ir::kString ? CompareStrings(expected, actual)
                                        : CompareNumbers(expected, actual, ToleranceOf(expected.type, tolerance));
  }
  Comparison result;
  for (size_t i = 0; i < expected.items.size(); ++i) {
    const Comparison item = Compare(expected.items[i], actual.items[i], tolerance);
    result.max_difference = std::max(result.max_difference, item.max_difference);
    result.tolerance = std::max(result.tolerance, item.tolerance);
    if (item.outcome == Outcome::kDiffer && result.outcome == Outcome::kAgree) {
      result.outcome = Outcome::kDiffer;
      const std::string part =
          expected.kind == Data::Kind::kMap ? (i == 0 ? "keys" : "values") : absl::StrCat("item ", i);
      result.detail = absl::StrCat(part, ": ", item.detail);
    }
  }
  return result;
}

bool IsInformative(const Data& data) {
  if (data.kind != Data::Kind::kTensor) return std::ranges::any_of(data.items, IsInformative);
  if (data.type == ir::kString) return !data.strings.empty();
  for (int64_t i = 0, count = NumberCount(data); i < count; ++i) {
    if (std::isfinite(NumberAt(data, i))) return true;
  }
  return false;
}

}  // namespace opshift::verify
