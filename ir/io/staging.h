// Files written in a hidden folder beside the output, and the renames that publish them. Internal.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "ir/io/file_system.h"
#include "ir/io/transfer.h"

namespace opshift::io {

struct Move {
  std::string staged;
  std::string name;  // In the output's folder.
  bool replaces = false;
};

// A model file with the data files that it needs.
struct Edition {
  std::vector<Move> data;
  Move model;
};

// The folder's name follows from the output's, so the next run clears what a killed one left. A lock keeps two
// runs apart. Destruction removes the folder and all in it.
class Staging {
 public:
  static absl::StatusOr<std::unique_ptr<Staging>> Create(FileSystem& files, const Path& output, int permissions);
  ~Staging();

  Path PathOf(const std::string& staged) const { return path_ / staged; }
  // Safe on several threads.
  absl::Status Write(const std::string& staged, Progress& progress, absl::FunctionRef<absl::Status(FileWriter&)> fill);
  absl::Status Sync(const Edition& edition);

  // Renames the data files and then the model, the instant at which the output changes. A failure takes back
  // the files that are new. With `durable`, the data's names are on disk before the model's.
  absl::Status Publish(const Edition& edition, bool durable);
  // Takes back a published edition that replaced nothing.
  void Withdraw(const Edition& edition);

 private:
  Staging(FileSystem& files, const Path& output, Path path, std::unique_ptr<File> lock, int permissions)
      : files_(files),
        output_(output),
        folder_(FolderOf(output)),
        path_(std::move(path)),
        lock_(std::move(lock)),
        permissions_(permissions) {}

  void Clear();

  FileSystem& files_;
  const Path output_;
  const Path folder_;
  const Path path_;
  const std::unique_ptr<File> lock_;
  const int permissions_;
};

}  // namespace opshift::io
