// Constant and Range.
#include <cmath>

#include "converter/adapters/families.h"

namespace opshift {
namespace {

absl::Status AvoidNonFloatNode(Builder& b) {
  const DataType type = b.TypeOf(b.out(0));
  if (!b.Has("value") || ir::IsFloating(type)) return absl::OkStatus();
  if (!b.host().IsFunctionBody(*b.node().graph())) return b.ReplaceWithInitializer();
  // A function has no initializers.
  const Literal* literal = b.ConstantOf(b.out(0));
  if (!literal || Literal::OfNumbers(type, literal->dims, literal->numbers()).elements != literal->elements) {
    return Refuse("in a function it must be floating-point, which cannot hold its values", "use --inline-functions");
  }
  // A node of its own, since a shared constant may stand later in the body than this one.
  const onnx::TensorProto doubles = Literal::OfNumbers(ir::kDouble, literal->dims, literal->numbers()).ToProto();
  Value* wide = b.Emit("", kDialect, "Constant", {}, {{"value", doubles}}, 1)[0];
  return b.Replace(b.Emit("", kDialect, "Cast", {wide}, {{"to", type}}, 1));
}

absl::Status Densify(Builder& b) {
  if (!b.Has("sparse_value")) return absl::OkStatus();
  const Literal* dense = b.ConstantOf(b.out(0));
  if (!dense) return Refuse("its sparse value is too large, or of the wrong type, to be written densely");
  b.Set("value", dense->ToProto());
  b.Drop("sparse_value");
  return absl::OkStatus();
}

absl::Status WriteAsTensor(Builder& b) {
  for (const char* name : {"value_int", "value_ints", "value_float", "value_floats", "value_string", "value_strings"}) {
    const ir::Attribute* attribute = b.Attribute(name);
    if (!attribute) continue;
    onnx::TensorProto tensor;
    if (const Literal* literal = b.ConstantOf(b.out(0))) {
      tensor = literal->ToProto();
    } else if (std::string_view(name) == "value_string") {
      tensor.set_data_type(ir::kString);
      tensor.add_string_data(attribute->proto.s());
    } else {
      tensor.set_data_type(ir::kString);
      tensor.add_dims(attribute->proto.strings_size());
      *tensor.mutable_string_data() = attribute->proto.strings();
    }
    b.Set("value", std::move(tensor));
    b.Drop(name);
  }
  return absl::OkStatus();
}

absl::Status RangeInStashType(Builder& b) {
  const auto stash = static_cast<DataType>(b.Int("stash_type"));
  b.Drop("stash_type");
  const DataType type = b.TypeOf(b.in(0));
  if (type != ir::kFloat16 && type != ir::kBfloat16) return absl::OkStatus();
  if (stash != ir::kFloat && stash != ir::kDouble)
    return Refuse("it accumulates in a 16-bit type", "set stash_type to float");
  return b.Replace(Cast(b, b.Again({Cast(b, b.in(0), stash), Cast(b, b.in(1), stash), Cast(b, b.in(2), stash)}), type));
}

constexpr Rule kRules[] = {
    {.ops = "Constant",
     .since = 9,
     .down = AvoidNonFloatNode,
     .change = "Types other than floats",
     .conditions = "Down: these become initializers; in a function they must be exact as doubles"},
    {.ops = "Constant",
     .since = 11,
     .down = Densify,
     .change = "`sparse_value` appears",
     .conditions = "Down: at most 65,536 elements"},
    {.ops = "Constant", .since = 12, .down = WriteAsTensor, .change = "`value_int` and its kin appear"},
    {.ops = "Range",
     .since = 27,
     .down = RangeInStashType,
     .change = "16-bit floats and `stash_type` appear",
     .conditions = "Down: `stash_type` is float or double"},
};

}  // namespace

Rules ConstantRules() { return kRules; }

}  // namespace opshift
