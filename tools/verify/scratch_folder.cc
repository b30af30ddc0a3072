#include "tools/verify/scratch_folder.h"

#include <cerrno>
#include <cstdlib>
#include <cstring>

#include "absl/strings/str_cat.h"

namespace opshift::verify {

namespace fs = std::filesystem;

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  if (!folder_.empty()) fs::remove_all(folder_, ignored);
}

absl::StatusOr<fs::path> ScratchFolder::PathOf(const fs::path& name) {
  if (!folder_.empty()) return folder_ / name;
  std::error_code error;
  for (const fs::path& parent : {fs::absolute(neighbour_, error).parent_path(), fs::temp_directory_path(error)}) {
    std::string pattern = parent / ".opshift-verify-XXXXXX";
    if (!mkdtemp(pattern.data())) continue;
    folder_ = pattern;
    return folder_ / name;
  }
  return absl::AbortedError(absl::StrCat("cannot make a temporary folder for verifying: ", std::strerror(errno)));
}

}  // namespace opshift::verify
