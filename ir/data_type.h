// Facts about tensor element types. Internal.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace opshift::ir {

// The values of onnx::TensorProto::DataType, under short names.
enum DataType : int32_t {
  kUndefined,
  kFloat,
  kUint8,
  kInt8,
  kUint16,
  kInt16,
  kInt32,
  kInt64,
  kString,
  kBool,
  kFloat16,
  kDouble,
  kUint32,
  kUint64,
  kComplex64,
  kComplex128,
  kBfloat16,
  kFloat8E4M3FN,
  kFloat8E4M3FNUZ,
  kFloat8E5M2,
  kFloat8E5M2FNUZ,
  kUint4,
  kInt4,
  kFloat4E2M1,
  kFloat8E8M0,
  kUint2,
  kInt2,
  kDataTypeCount,
};

enum class TypeClass { kOther, kFloating, kSigned, kUnsigned };

struct DataTypeInfo {
  std::string_view name;  // As schemas and ONNX text spell it.
  int bits;               // 0 for strings and for types that we do not know.
  TypeClass type_class;
  int ir_version;  // The first that has the type.
  int opset;       // The first with an operator that takes it.
};

const DataTypeInfo& Info(int32_t type);
std::optional<DataType> DataTypeNamed(std::string_view name);

inline bool IsFloating(int32_t type) { return Info(type).type_class == TypeClass::kFloating; }
inline bool IsSigned(int32_t type) { return Info(type).type_class == TypeClass::kSigned; }
inline bool IsUnsigned(int32_t type) { return Info(type).type_class == TypeClass::kUnsigned; }
inline bool IsInteger(int32_t type) { return IsSigned(type) || IsUnsigned(type); }

}  // namespace opshift::ir
