// Writes a function's body in place of a call. Internal.
#pragma once

#include "converter/rewrite/builder.h"

namespace opshift {

// Replaces the builder's node with the body. With an opset, the new nodes are analysed, and what is constant
// folds, an If with a known condition included. Without, they keep their names and metadata, and are left
// for the caller to convert.
absl::Status ExpandCall(Builder& b, const onnx::FunctionProto& function, const Binding& binding,
                        std::optional<int> opset);

bool HasSchemaBody(const OperatorVersion& version);
// The general lowering: the standard's own definition of the operator in simpler ones.
absl::Status ExpandSchemaBody(Builder& b);

}  // namespace opshift
