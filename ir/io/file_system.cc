#include "ir/io/file_system.h"

#include <fcntl.h>
#include <linux/fs.h>
#include <sys/file.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <system_error>

#include "absl/strings/str_cat.h"

namespace opshift::io {
namespace {

std::string Describe(std::string_view action, const Path& path, int error) {
  return absl::StrCat("cannot ", action, " '", path.native(), "': ", std::generic_category().message(error));
}

absl::Status ReadFailure(const Path& path, int error = errno) {
  const std::string message = Describe("read", path, error);
  if (error == ENOENT || error == ENOTDIR) return absl::NotFoundError(message);
  if (error == EACCES || error == EPERM) return absl::PermissionDeniedError(message);
  if (error == EMFILE || error == ENFILE || error == ENOMEM) return absl::ResourceExhaustedError(message);
  return error == EIO ? absl::DataLossError(message) : absl::InvalidArgumentError(message);
}

absl::Status WriteFailure(std::string_view action, const Path& path, int error = errno) {
  return absl::AbortedError(Describe(action, path, error));
}

FileInfo ToInfo(const struct stat& status) {
  return {.kind = S_ISREG(status.st_mode)   ? FileInfo::kRegular
                  : S_ISDIR(status.st_mode) ? FileInfo::kFolder
                  : S_ISLNK(status.st_mode) ? FileInfo::kLink
                                            : FileInfo::kSpecial,
          .id = {status.st_dev, status.st_ino},
          .size = status.st_size,
          .modified_ns = static_cast<int64_t>(static_cast<uint64_t>(status.st_mtim.tv_sec) * 1'000'000'000 +
                                              status.st_mtim.tv_nsec),
          .hard_links = static_cast<int64_t>(status.st_nlink),
          .permissions = static_cast<int>(status.st_mode & 0777)};
}

class LocalFile : public File {
 public:
  // Null on failure, with errno set.
  static std::unique_ptr<File> Open(const Path& path, int flags, int permissions = 0) {
    const int descriptor = TEMP_FAILURE_RETRY(open(path.c_str(), flags | O_CLOEXEC | O_NOCTTY, permissions));
    return descriptor < 0 ? nullptr : std::make_unique<LocalFile>(path, descriptor);
  }

  LocalFile(Path path, int descriptor) : path_(std::move(path)), descriptor_(descriptor) {}
  ~LocalFile() override {
    if (descriptor_ >= 0) close(descriptor_);
  }

  const Path& path() const override { return path_; }
  int descriptor() const override { return descriptor_; }

  absl::StatusOr<FileInfo> Info() const override {
    struct stat status;
    if (fstat(descriptor_, &status) != 0) return ReadFailure(path_);
    return ToInfo(status);
  }

  absl::StatusOr<int64_t> Read(int64_t offset, absl::Span<char> buffer) const override {
    const int64_t count = TEMP_FAILURE_RETRY(pread(descriptor_, buffer.data(), buffer.size(), offset));
    if (count < 0) return ReadFailure(path_);
    return count;
  }

  ByteRange FirstData(ByteRange range) const override {
    // Seeking may scan to the end of the file, so leave alone one that has all its blocks.
    struct stat status;
    if (fstat(descriptor_, &status) != 0 || status.st_blocks * 512 >= status.st_size) return range;
    if (range.end() > status.st_size) return range;
    const int64_t start = lseek(descriptor_, range.offset, SEEK_DATA);
    if (start < 0 && errno != ENXIO) return range;
    if (start < 0 || start >= range.end()) return {range.end(), 0};
    const int64_t hole = lseek(descriptor_, start, SEEK_HOLE);
    return {start, (hole > start ? std::min(hole, range.end()) : range.end()) - start};
  }

  absl::StatusOr<int64_t> Write(int64_t offset, std::string_view bytes) override {
    const int64_t count = TEMP_FAILURE_RETRY(pwrite(descriptor_, bytes.data(), bytes.size(), offset));
    if (count < 0) return WriteFailure("write", path_);
    return count;
  }

  absl::Status Resize(int64_t size) override {
    return TEMP_FAILURE_RETRY(ftruncate(descriptor_, size)) == 0 ? absl::OkStatus() : WriteFailure("write", path_);
  }

  // Network file systems report a full disk only here. After EINTR the descriptor is closed all the same.
  absl::Status Close() override {
    return close(std::exchange(descriptor_, -1)) == 0 || errno == EINTR ? absl::OkStatus()
                                                                        : WriteFailure("write", path_);
  }

  bool Reflink(const File& source) override { return ioctl(descriptor_, FICLONE, source.descriptor()) == 0; }

  int64_t CopyInKernel(const File& source, ByteRange range, int64_t offset) override {
    return std::max<int64_t>(0, TEMP_FAILURE_RETRY(syscall(SYS_copy_file_range, source.descriptor(), &range.offset,
                                                           descriptor_, &offset, range.length, 0)));
  }

  void Preallocate(ByteRange range) override { fallocate(descriptor_, 0, range.offset, range.length); }

 private:
  Path path_;
  int descriptor_;
};

class Local : public FileSystem {
 public:
  absl::StatusOr<FileInfo> Info(const Path& path) override {
    struct stat status;
    if (lstat(path.c_str(), &status) != 0) return ReadFailure(path);
    return ToInfo(status);
  }

  absl::StatusOr<Path> RealPath(const Path& path) override {
    char real[PATH_MAX];
    if (!realpath(path.c_str(), real)) return ReadFailure(path);
    return Path(real);
  }

  absl::StatusOr<std::vector<std::string>> List(const Path& folder) override {
    std::vector<std::string> names;
    std::error_code error;
    for (std::filesystem::directory_iterator entry(folder, error), end; !error && entry != end;
         entry.increment(error)) {
      names.push_back(entry->path().filename());
    }
    if (error) return ReadFailure(folder, error.value());
    return names;
  }

  absl::StatusOr<std::unique_ptr<File>> Open(const Path& path) override {
    if (auto file = LocalFile::Open(path, O_RDONLY | O_NONBLOCK)) return file;
    return ReadFailure(path);
  }

  absl::StatusOr<std::unique_ptr<File>> Create(const Path& path, int permissions) override {
    if (auto file = LocalFile::Open(path, O_WRONLY | O_CREAT | O_EXCL, permissions)) return file;
    return WriteFailure("create", path);
  }

  absl::StatusOr<std::unique_ptr<File>> LockFolder(const Path& path) override {
    if (mkdir(path.c_str(), 0700) != 0 && errno != EEXIST) return WriteFailure("write in", FolderOf(path));
    auto folder = LocalFile::Open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW);
    if (!folder) return WriteFailure("open", path);
    // Any other failure means a file system without locks, where we must go on unguarded.
    const bool held = flock(folder->descriptor(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
    // The last holder may have removed the folder between our opening and locking it.
    const absl::StatusOr<FileInfo> locked = folder->Info(), named = Info(path);
    if (held || !locked.ok() || !named.ok() || locked->id != named->id) {
      return absl::AbortedError(
          absl::StrCat("another conversion is writing the same output, in '", path.native(), "'"));
    }
    return folder;
  }

  absl::Status Rename(const Path& from, const Path& to, bool replace) override {
    if (!replace) {
      if (syscall(SYS_renameat2, AT_FDCWD, from.c_str(), AT_FDCWD, to.c_str(), RENAME_NOREPLACE) == 0) {
        return absl::OkStatus();
      }
      // Where the flag is unknown, looking first is the best that can be done.
      if (Info(to).ok()) return absl::AlreadyExistsError(Describe("create", to, EEXIST));
    }
    return rename(from.c_str(), to.c_str()) == 0 ? absl::OkStatus() : WriteFailure("create", to);
  }

  absl::Status Remove(const Path& path) override {
    return remove(path.c_str()) == 0 ? absl::OkStatus() : WriteFailure("remove", path);
  }

  void StartSync(const Path& path) override {
    if (const auto file = LocalFile::Open(path, O_RDONLY))
      sync_file_range(file->descriptor(), 0, 0, SYNC_FILE_RANGE_WRITE);
  }

  absl::Status Sync(const Path& path) override {
    const auto file = LocalFile::Open(path, O_RDONLY);
    // EINVAL: the file system has nothing to flush for this kind of file.
    if (file && (TEMP_FAILURE_RETRY(fsync(file->descriptor())) == 0 || errno == EINVAL)) return absl::OkStatus();
    return WriteFailure("sync", path);
  }
};

}  // namespace

FileSystem& LocalFileSystem() {
  static Local* const local = new Local;
  return *local;
}

}  // namespace opshift::io
