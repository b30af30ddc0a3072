#include "ir/data_type.h"

#include <iterator>

namespace opshift::ir {
namespace {

using enum TypeClass;

constexpr DataTypeInfo kTypes[] = {
    {"undefined", 0, kOther, 3, 1},
    {"float", 32, kFloating, 3, 1},
    {"uint8", 8, kUnsigned, 3, 1},
    {"int8", 8, kSigned, 3, 1},
    {"uint16", 16, kUnsigned, 3, 1},
    {"int16", 16, kSigned, 3, 1},
    {"int32", 32, kSigned, 3, 1},
    {"int64", 64, kSigned, 3, 1},
    {"string", 0, kOther, 3, 1},
    {"bool", 8, kOther, 3, 1},
    {"float16", 16, kFloating, 3, 1},
    {"double", 64, kFloating, 3, 1},
    {"uint32", 32, kUnsigned, 3, 1},
    {"uint64", 64, kUnsigned, 3, 1},
    {"complex64", 64, kOther, 3, 1},
    {"complex128", 128, kOther, 3, 1},
    {"bfloat16", 16, kFloating, 4, 13},
    {"float8e4m3fn", 8, kFloating, 9, 19},
    {"float8e4m3fnuz", 8, kFloating, 9, 19},
    {"float8e5m2", 8, kFloating, 9, 19},
    {"float8e5m2fnuz", 8, kFloating, 9, 19},
    {"uint4", 4, kUnsigned, 10, 21},
    {"int4", 4, kSigned, 10, 21},
    {"float4e2m1", 4, kFloating, 11, 23},
    {"float8e8m0", 8, kFloating, 12, 24},
    {"uint2", 2, kUnsigned, 13, 25},
    {"int2", 2, kSigned, 13, 25},
};
static_assert(std::size(kTypes) == kDataTypeCount);

}  // namespace

const DataTypeInfo& Info(int32_t type) { return kTypes[type > 0 && type < kDataTypeCount ? type : kUndefined]; }

std::optional<DataType> DataTypeNamed(std::string_view name) {
  for (int32_t type = kFloat; type < kDataTypeCount; ++type) {
    if (kTypes[type].name == name) return static_cast<DataType>(type);
  }
  return std::nullopt;
}

}  // namespace opshift::ir
