#include "converter/patterns/filling.h"

namespace opshift {

absl::Status FillByExpanding(Builder& b) {
  Value* value = b.Scalar(ir::kFloat, 0);
  if (const ir::Attribute* given = b.Attribute("value")) {
    if (given->tensor()->element_count() != 1) return Malformed("its value must have one element");
    std::optional<onnx::TensorProto> tensor = b.analysis().ReadProto(*given->tensor());
    if (!tensor)
      return Refuse("its value is in a data file, and the model has no folder", "convert the model as a file");
    tensor->clear_dims();
    value = b.Op("Constant", {}, {{"value", *std::move(tensor)}});
  }
  return b.Replace(b.Op("Expand", {value, b.in(0)}));
}

}  // namespace opshift
