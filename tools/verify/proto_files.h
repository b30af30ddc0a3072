// Reads the .pb files of ONNX test data.
#pragma once

#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "onnx/onnx_pb.h"
#include "tools/verify/data.h"

namespace opshift::verify {

// A TensorProto, SequenceProto, MapProto or OptionalProto: only `type` can tell which.
absl::StatusOr<Data> ParseValueProto(std::string_view file, const onnx::TypeProto& type);

// Empty if it is not a named TensorProto.
std::string TensorProtoName(std::string_view file);

}  // namespace opshift::verify
