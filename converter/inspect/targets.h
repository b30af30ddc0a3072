// Finds the opsets that a model can reach by converting it to each. Internal.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "converter/inspect/inspection.h"
#include "converter/options.h"
#include "ir/io/source.h"

namespace opshift {

// One target for each opset of the standard domains among `opsets`.
absl::StatusOr<std::vector<Inspection::Target>> TryTargets(const io::Source& source,
                                                           const std::map<std::string, int64_t>& opsets,
                                                           const Options& options);

}  // namespace opshift
