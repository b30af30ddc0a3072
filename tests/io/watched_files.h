// The local file system, with a hook before each call that reads or changes it.
#pragma once

#include <functional>
#include <mutex>
#include <string>
#include <vector>

#include "ir/io/file_system.h"

namespace opshift::io {

struct Call {
  std::string action;  // Such as "write" or "rename".
  Path path;
  Path to;  // Of a rename.
};

// Syncing is recorded but not done: no test can tell, and it is slow.
class WatchedFiles : public FileSystem {
 public:
  // An error fails the call before it has any effect. Calls come one at a time.
  std::function<absl::Status(const Call&)> hook = [](const Call&) { return absl::OkStatus(); };
  std::vector<Call> calls;
  int64_t max_transfer = 1 << 30;  // Bytes that one read, write or copy moves.
  bool reflinks = false;           // Makes believe that the file system can.

  absl::Status Announce(Call call);

  absl::StatusOr<FileInfo> Info(const Path& path) override { return local_.Info(path); }
  absl::StatusOr<Path> RealPath(const Path& path) override { return local_.RealPath(path); }
  absl::StatusOr<std::vector<std::string>> List(const Path& folder) override { return local_.List(folder); }
  absl::StatusOr<std::unique_ptr<File>> Open(const Path& path) override;
  absl::StatusOr<std::unique_ptr<File>> Create(const Path& path, int permissions) override;
  absl::StatusOr<std::unique_ptr<File>> LockFolder(const Path& path) override;
  absl::Status Rename(const Path& from, const Path& to, bool replace) override;
  absl::Status Remove(const Path& path) override;
  void StartSync(const Path&) override {}
  absl::Status Sync(const Path& path) override { return Announce({"sync", path}); }

 private:
  FileSystem& local_ = LocalFileSystem();
  std::mutex mutex_;
};

}  // namespace opshift::io
