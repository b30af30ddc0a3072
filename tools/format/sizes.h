// Byte counts as people write them.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"

namespace opshift::format {

// "512", "64K", "1.5GiB", "2GB". As in coreutils, K and KiB are 1024 and KB is 1000.
absl::StatusOr<int64_t> ParseSize(std::string_view text);

std::string FormatSize(int64_t bytes);

}  // namespace opshift::format
