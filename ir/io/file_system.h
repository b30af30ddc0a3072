// The one interface to the operating system's files, so that tests can fail any call. Internal.
//
// Failures on the reading side have the codes of a bad input; those on the writing side are kAborted.
#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/types/span.h"

namespace opshift::io {

using Path = std::filesystem::path;
using FileId = std::pair<uint64_t, uint64_t>;  // Device and inode.

struct FileInfo {
  enum Kind { kRegular, kFolder, kLink, kSpecial };

  Kind kind = kRegular;
  FileId id;
  int64_t size = 0;
  int64_t modified_ns = 0;
  int64_t hard_links = 1;
  int permissions = 0;
};

struct ByteRange {
  int64_t offset = 0;
  int64_t length = 0;

  int64_t end() const { return offset + length; }
};

// Reads, writes and copies may move fewer bytes than asked. Reading is safe on several threads.
class File {
 public:
  virtual ~File() = default;

  virtual const Path& path() const = 0;
  virtual int descriptor() const = 0;
  virtual absl::StatusOr<FileInfo> Info() const = 0;
  // 0 at the end of the file.
  virtual absl::StatusOr<int64_t> Read(int64_t offset, absl::Span<char> buffer) const = 0;
  // The first stretch of `range` that is not a hole; empty and at the range's end if there is none.
  virtual ByteRange FirstData(ByteRange range) const = 0;

  virtual absl::StatusOr<int64_t> Write(int64_t offset, std::string_view bytes) = 0;
  virtual absl::Status Resize(int64_t size) = 0;
  virtual absl::Status Close() = 0;

  // Shortcuts that a file system may lack. They give false or 0 for any failure: plain reads and writes
  // then either succeed or tell which side is at fault.
  virtual bool Reflink(const File& source) = 0;
  virtual int64_t CopyInKernel(const File& source, ByteRange range, int64_t offset) = 0;
  virtual void Preallocate(ByteRange range) = 0;
};

class FileSystem {
 public:
  virtual ~FileSystem() = default;

  // Of a link itself, not of its target.
  virtual absl::StatusOr<FileInfo> Info(const Path& path) = 0;
  // Absolute and free of links.
  virtual absl::StatusOr<Path> RealPath(const Path& path) = 0;
  virtual absl::StatusOr<std::vector<std::string>> List(const Path& folder) = 0;
  // Never waits for a pipe's writer.
  virtual absl::StatusOr<std::unique_ptr<File>> Open(const Path& path) = 0;

  // Fails if the path exists. The process's umask applies.
  virtual absl::StatusOr<std::unique_ptr<File>> Create(const Path& path, int permissions) = 0;
  // Makes the folder if need be, and holds it against other callers until the result is destroyed.
  virtual absl::StatusOr<std::unique_ptr<File>> LockFolder(const Path& path) = 0;
  // kAlreadyExists if `to` exists and `replace` is not set.
  virtual absl::Status Rename(const Path& from, const Path& to, bool replace) = 0;
  // A file or an empty folder.
  virtual absl::Status Remove(const Path& path) = 0;
  // A hint that Sync will follow. Thousands of files then go to disk together, not one by one.
  virtual void StartSync(const Path& path) = 0;
  // A file or a folder.
  virtual absl::Status Sync(const Path& path) = 0;
};

FileSystem& LocalFileSystem();

// The folder that a path names, "." for a bare name.
inline Path FolderOf(const Path& path) { return path.has_parent_path() ? path.parent_path() : Path("."); }

}  // namespace opshift::io
