// Finds the file that a location names, and keeps it within the model's folder. Internal.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "absl/container/flat_hash_map.h"
#include "absl/status/statusor.h"
#include "ir/io/file_system.h"

namespace opshift::io {

// A regular file, as it was when we first looked.
struct FoundFile {
  Path real_path;
  FileInfo info;
  FileId entry;  // Of the name itself: differs from info.id for a link.
};

// Refuses folders, pipes and devices without opening them.
absl::StatusOr<FoundFile> FindRegularFile(FileSystem& files, const Path& path);
// kDataLoss if it is no longer the file that was found.
absl::StatusOr<std::unique_ptr<File>> OpenFound(FileSystem& files, const FoundFile& found);
absl::Status CheckUnchanged(const File& file, const FileInfo& before);

struct LocatedFile : FoundFile {
  std::string location;  // With forward slashes for a Windows writer's backslashes.
  // Whether onnx, too, loads it from the model's folder: it takes no links and no "..".
  bool portable = false;
};

// Reads by onnxruntime's rule: a file must lie under the model's folder or, if the model is itself a link,
// under the folder of its target.
class Locator {
 public:
  Locator(FileSystem& files, Path real_folder, Path real_model_folder, bool allow_outside)
      : files_(files),
        folder_(std::move(real_folder)),
        model_folder_(std::move(real_model_folder)),
        allow_outside_(allow_outside) {}

  absl::StatusOr<LocatedFile> Locate(std::string_view location);

 private:
  absl::StatusOr<FoundFile> Find(const Path& path);

  FileSystem& files_;
  const Path folder_;
  const Path model_folder_;
  const bool allow_outside_;
  absl::flat_hash_map<std::string, Path> real_folders_;  // Thousands of files share a few.
};

}  // namespace opshift::io
