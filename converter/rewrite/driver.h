// Takes a model's nodes to the target opsets. Internal.
#pragma once

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "converter/options.h"
#include "converter/report.h"
#include "converter/rewrite/false_shapes.h"
#include "ir/model.h"

namespace opshift {

// Converts in place, sorts nodes that are out of order, and sets the IR version. It fills the report's
// opsets, IR versions, rewritten operators, notices and warnings. It does not run the checker.
// After a failure the model is fit only to be destroyed.
absl::StatusOr<Report> ConvertOpsets(ir::Model& model, const ir::TensorReader& reader, const Options& options,
                                     FalseShapes* false_shapes = nullptr);

// Completes a refusal from ConvertOpsets with the nearest opset that the model does reach, by trying fresh
// copies of the source. Any other status comes back as it is.
absl::Status AddReachableOpset(const absl::Status& failure, absl::FunctionRef<absl::StatusOr<ir::Model>()> source,
                               const ir::TensorReader& reader, const Options& options);

}  // namespace opshift
