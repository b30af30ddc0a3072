// Decides where each tensor's bytes go in the output. Nothing here writes. Internal.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/statusor.h"
#include "ir/io/source.h"
#include "ir/model.h"

namespace opshift::io {

struct LayoutOptions {
  enum Mode { kShare, kCopy, kRepack, kInline };

  Mode mode = kCopy;
  int64_t size_threshold = 1024;
  int64_t align = 4096;
  int64_t max_shard_size = 0;
  // With kShare and kCopy: pack the large inline tensors into further files.
  bool spill = false;
};

struct Placement {
  enum Kind {
    kInlined,  // From a data file into the model.
    kShared,   // Stays in the source's file.
    kCopied,   // At the same offset in a copy of that file.
    kPacked,
  };

  Kind kind;
  const LocatedFile* source = nullptr;  // Null for a tensor that was inline.
  ByteRange range;                      // In the source's file; for kPacked, in the new one.
  size_t file = 0;                      // In Layout::files, for kCopied and kPacked.
  // The reference has no length, and onnx would read past the tensor to the file's end.
  bool needs_length = false;
};

// A data file to write.
struct PlannedFile {
  const LocatedFile* copy_of = nullptr;
  std::vector<const ir::Tensor*> packed;  // Otherwise these, by rising offset.
  int64_t size = 0;
};

struct Layout {
  // Inline tensors that stay so have no entry.
  absl::flat_hash_map<const ir::Tensor*, Placement> placements;
  std::vector<PlannedFile> files;
  std::vector<const LocatedFile*> shared;
  std::vector<std::string> notices;
  std::vector<std::string> warnings;
};

absl::StatusOr<Layout> PlanLayout(const ir::Model& model, const Source& source, const LayoutOptions& options);

}  // namespace opshift::io
