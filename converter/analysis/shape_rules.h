// Types and shapes that libonnx's inference does not give us. Internal.
#pragma once

#include "converter/analysis/analysis.h"

namespace opshift {

Facts FactsOfTensor(ir::DataType type, absl::Span<const int64_t> dims);
Facts FactsOfConstantNode(const ir::Node& node, Analysis& analysis);

// For onnxruntime's own operators, which libonnx has no schemas for.
void InferRuntimeOperator(const ir::Node& node, Analysis& analysis, absl::Span<Facts> outputs);

// Improves the first output of a standard operator, and corrects it where runtimes disagree with libonnx.
void RefineShape(const ir::Node& node, Analysis& analysis, Facts& output);

}  // namespace opshift
