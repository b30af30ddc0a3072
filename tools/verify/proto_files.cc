#include "tools/verify/proto_files.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "ir/status_macros.h"
#include "onnx/onnx-data.pb.h"

namespace opshift::verify {
namespace {

absl::StatusOr<Data> FromProto(const onnx::SequenceProto& proto);

// The low `width` bytes of each number.
template <typename Numbers>
std::string Pack(const Numbers& numbers, size_t width = sizeof(typename Numbers::value_type)) {
  std::string bytes;
  for (const auto& number : numbers)
    bytes.append(reinterpret_cast<const char*>(&number), std::min(width, sizeof(number)));
  return bytes;
}

absl::StatusOr<Data> FromProto(const onnx::TensorProto& proto) {
  const auto type = static_cast<ir::DataType>(proto.data_type());
  const size_t width = (ir::Info(type).bits + 7) / 8;
  // At most one of these fields is set.
  std::string bytes =
      absl::StrCat(proto.raw_data(), Pack(proto.float_data()), Pack(proto.double_data()), Pack(proto.int64_data()),
                   Pack(proto.uint64_data(), width), Pack(proto.int32_data(), width));
  const std::vector<int64_t> shape(proto.dims().begin(), proto.dims().end());
  ASSIGN_OR_RETURN(const int64_t count, ElementCount(shape));
  if (type == ir::kString ? proto.string_data_size() != count : std::ssize(bytes) != ByteSize(type, count)) {
    return absl::InvalidArgumentError("the tensor's data does not fill its shape");
  }
  ASSIGN_OR_RETURN(Data data, NewTensor(type, shape));
  if (type == ir::kString) {
    data.strings.assign(proto.string_data().begin(), proto.string_data().end());
  } else {
    data.bytes = std::move(bytes);
  }
  return data;
}

// The runtime takes a map as a tensor of keys and a tensor of values.
absl::StatusOr<Data> FromProto(const onnx::MapProto& proto) {
  onnx::TensorProto keys;
  keys.set_data_type(proto.key_type() == ir::kString ? ir::kString : ir::kInt64);
  keys.add_dims(proto.keys_size() + proto.string_keys_size());
  *keys.mutable_int64_data() = proto.keys();
  *keys.mutable_string_data() = proto.string_keys();
  ASSIGN_OR_RETURN(Data key_tensor, FromProto(keys));
  ASSIGN_OR_RETURN(const Data scalars, FromProto(proto.values()));
  Data values = {.kind = Data::Kind::kTensor, .shape = key_tensor.shape};
  for (const Data& scalar : scalars.items) {
    if (scalar.kind != Data::Kind::kTensor || scalar.type != scalars.items[0].type || NumberCount(scalar) != 1) {
      return absl::InvalidArgumentError("a map's values must be scalars of one type");
    }
    values.type = scalar.type;
    values.bytes += scalar.bytes;
    values.strings.insert(values.strings.end(), scalar.strings.begin(), scalar.strings.end());
  }
  if (std::ssize(scalars.items) != keys.dims(0)) return absl::InvalidArgumentError("a map needs one value per key");
  return Data{.kind = Data::Kind::kMap, .items = {std::move(key_tensor), std::move(values)}};
}

absl::StatusOr<Data> FromProto(const onnx::SequenceProto& proto) {
  Data data = {.kind = Data::Kind::kSequence};
  for (const onnx::TensorProto& item : proto.tensor_values()) {
    ASSIGN_OR_RETURN(data.items.emplace_back(), FromProto(item));
  }
  for (const onnx::MapProto& item : proto.map_values()) {
    ASSIGN_OR_RETURN(data.items.emplace_back(), FromProto(item));
  }
  return data;
}

absl::StatusOr<Data> FromProto(const onnx::OptionalProto& proto) {
  if (proto.has_tensor_value()) return FromProto(proto.tensor_value());
  if (proto.has_sequence_value()) return FromProto(proto.sequence_value());
  return Data{};
}

template <typename Message>
absl::StatusOr<Data> Parse(std::string_view file) {
  Message message;
  if (!message.ParseFromString(file))
    return absl::InvalidArgumentError(absl::StrCat("it is not an ", message.GetTypeName()));
  return FromProto(message);
}

}  // namespace

absl::StatusOr<Data> ParseValueProto(std::string_view file, const onnx::TypeProto& type) {
  if (type.has_sequence_type()) return Parse<onnx::SequenceProto>(file);
  if (type.has_map_type()) return Parse<onnx::MapProto>(file);
  if (type.has_optional_type()) return Parse<onnx::OptionalProto>(file);
  return Parse<onnx::TensorProto>(file);
}

std::string TensorProtoName(std::string_view file) {
  onnx::TensorProto tensor;
  return tensor.ParseFromString(file) ? tensor.name() : "";
}

}  // namespace opshift::verify
