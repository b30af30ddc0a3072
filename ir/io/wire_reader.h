// Parses a binary model of any size and leaves its large payloads in the file. Internal.
#pragma once

#include <cstdint>

#include "absl/status/statusor.h"
#include "ir/io/file_system.h"
#include "onnx/onnx_pb.h"

namespace opshift::io {

inline constexpr int64_t kMaxLoadedPayloadBytes = 1024;

// Accepts what protobuf's parser accepts, and files past 2 GiB too. A tensor whose raw_data or packed typed
// field is longer than `max_loaded` comes back without it, marked with its ir::SourceRange.
// Messages do not name the file.
absl::StatusOr<onnx::ModelProto> ReadWire(const File& file, int64_t size, int64_t max_loaded = kMaxLoadedPayloadBytes);

}  // namespace opshift::io
