// Reads what numpy's save, savez and savez_compressed write.
#pragma once

#include <string_view>

#include "absl/status/statusor.h"
#include "tools/verify/data.h"

namespace opshift::verify {

absl::StatusOr<Data> ParseNpy(std::string_view file);
absl::StatusOr<NamedData> ParseNpz(std::string_view file);

}  // namespace opshift::verify
