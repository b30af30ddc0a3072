// The `checksum` key: the SHA-1 of a whole data file. Internal.
#pragma once

#include "absl/status/status.h"
#include "ir/io/source.h"
#include "ir/io/transfer.h"
#include "ir/model.h"

namespace opshift::io {

// Reads each file that has a checksum once. The standard names no encoding, so hex and base64 both count.
absl::Status VerifyChecksums(const ir::Model& model, const Source& source, Progress& progress);

}  // namespace opshift::io
