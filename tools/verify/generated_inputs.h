// Seeded inputs that a model is likely to accept.
#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "absl/status/statusor.h"
#include "onnx/onnx_pb.h"
#include "tools/verify/data.h"

namespace opshift::verify {

// Sizes for the symbolic dimensions that nobody chose.
struct DefaultSizes {
  int64_t batch;  // A leading one.
  int64_t past;   // The length of a decoder's cache.
  int64_t other;
};

// To try in turn. A model does not declare what it needs of its dimensions, only fails without it.
inline constexpr DefaultSizes kDefaultSizes[] = {{2, 4, 16},  {1, 4, 16},  {1, 0, 16}, {1, 0, 64},
                                                 {1, 0, 224}, {16, 0, 16}, {128, 0, 4}};

// `given`, and a value for each required input that it lacks.
absl::StatusOr<NamedData> CompleteInputs(const onnx::GraphProto& graph, NamedData given,
                                         const std::map<std::string, int64_t>& dims, const DefaultSizes& defaults);

// Each finite floating-point number other than zero becomes a neighbour of itself in its type.
NamedData MoveByOneRoundingStep(NamedData inputs);

}  // namespace opshift::verify
