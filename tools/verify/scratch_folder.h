// A hidden folder for models that exist only to be run.
#pragma once

#include <filesystem>

#include "absl/status/statusor.h"

namespace opshift::verify {

// Made on first use, and removed with all that it holds on destruction.
class ScratchFolder {
 public:
  // It goes beside `neighbour` if possible: there is room for weights there, which /tmp may not have.
  explicit ScratchFolder(std::filesystem::path neighbour) : neighbour_(std::move(neighbour)) {}
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder();

  absl::StatusOr<std::filesystem::path> PathOf(const std::filesystem::path& name);

 private:
  std::filesystem::path neighbour_;
  std::filesystem::path folder_;
};

}  // namespace opshift::verify
