// The tensors whose values shape inference reads. It cannot read a data file, and onnxruntime refuses a
// model that keeps one of them there. Internal.
#pragma once

#include "absl/container/flat_hash_set.h"
#include "ir/model.h"

namespace opshift::io {

// Among the tensors that `matters`; all are small. Values are followed into subgraphs and function calls.
absl::flat_hash_set<const ir::Tensor*> TensorsThatInferenceReads(const ir::Model& model,
                                                                 bool (*matters)(const ir::Tensor&));

}  // namespace opshift::io
