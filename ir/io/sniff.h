// Says what a file is when it is not what it should be. Internal.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "absl/status/statusor.h"
#include "ir/io/file_system.h"

namespace opshift::io {

// Such as "a Git LFS pointer; fetch the file with `git lfs pull`"; nothing if no known signature matches.
absl::StatusOr<std::optional<std::string_view>> Sniff(const File& file, int64_t size);

// Guesses from the first bytes, whatever the file's name: a binary model, and a model in one of the text formats.
bool StartsLikeModel(const File& file);
bool StartsLikeText(const File& file);

// For data files, whose bytes may be anything: reads only one that has the size of a pointer.
bool MayBeLfsPointer(int64_t size);
inline constexpr std::string_view kLfsPointer = "a Git LFS pointer; fetch the file with `git lfs pull`";

}  // namespace opshift::io
