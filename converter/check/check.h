// Checks a model of any size, and tells the faults of a source from those of a conversion. Internal.
#pragma once

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "converter/check/fault.h"
#include "converter/options.h"
#include "ir/io/source.h"
#include "ir/model.h"

namespace opshift::check {

// Registers libonnx's schemas, which the first check or conversion would otherwise wait for.
void PrepareSchemas();

// `source` is null for a model without files. An error means that the check could not be made.
// The main graph goes through libonnx `batch_size` nodes at a time, which keeps its tables in the cache and the
// copy small. The findings do not depend on that size.
absl::StatusOr<Findings> Examine(const ir::Model& model, const io::Source* source, CheckLevel level,
                                 size_t batch_size = 512);

// The first few faults, a line each.
std::string Describe(const std::vector<Fault>& faults);

// The warnings for a result whose faults the source had too. kInvalidArgument if the source is malformed, and
// kInternal for a fault that the conversion introduced.
absl::StatusOr<std::vector<std::string>> Judge(const Findings& result, const Findings& source);

}  // namespace opshift::check
