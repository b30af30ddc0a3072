#include "tools/format/sizes.h"

#include <algorithm>
#include <cmath>
#include <optional>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_format.h"

namespace opshift::format {
namespace {

constexpr std::string_view kPrefixes = "KMGT";

std::optional<double> UnitBytes(std::string_view unit) {
  if (unit.empty() || unit == "B") return 1;
  const size_t index = kPrefixes.find(unit.front());
  if (index == std::string_view::npos) return std::nullopt;
  unit.remove_prefix(1);
  if (unit.empty() || unit == "IB") return std::pow(1024, index + 1);
  if (unit == "B") return std::pow(1000, index + 1);
  return std::nullopt;
}

}  // namespace

absl::StatusOr<int64_t> ParseSize(std::string_view text) {
  const size_t digits = std::min(text.find_first_not_of("0123456789."), text.size());
  const std::optional<double> unit = UnitBytes(absl::AsciiStrToUpper(absl::StripAsciiWhitespace(text.substr(digits))));
  double number = 0;
  if (!unit || !absl::SimpleAtod(text.substr(0, digits), &number) || (*unit == 1 && number != std::floor(number))) {
    return absl::OutOfRangeError(absl::StrFormat("'%s' is not a size; write it like 4096, 64KiB or 2GB", text));
  }
  if (number * *unit > 0x1p62) return absl::OutOfRangeError(absl::StrFormat("the size '%s' is too large", text));
  return std::llround(number * *unit);
}

std::string FormatSize(int64_t bytes) {
  if (bytes < 1024) return absl::StrFormat("%d B", bytes);
  double size = bytes / 1024.0;
  size_t index = 0;
  for (; size >= 1024 && index + 1 < kPrefixes.size(); ++index) size /= 1024;
  return absl::StrFormat("%.1f %ciB", size, kPrefixes[index]);
}

}  // namespace opshift::format
