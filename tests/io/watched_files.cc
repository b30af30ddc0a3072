#include "tests/io/watched_files.h"

#include <algorithm>

#include "ir/status_macros.h"

namespace opshift::io {
namespace {

class WatchedFile : public File {
 public:
  WatchedFile(WatchedFiles& files, std::unique_ptr<File> file) : files_(files), file_(std::move(file)) {}

  const Path& path() const override { return file_->path(); }
  int descriptor() const override { return file_->descriptor(); }
  absl::StatusOr<FileInfo> Info() const override { return file_->Info(); }
  ByteRange FirstData(ByteRange range) const override { return file_->FirstData(range); }
  void Preallocate(ByteRange range) override { file_->Preallocate(range); }

  absl::StatusOr<int64_t> Read(int64_t offset, absl::Span<char> buffer) const override {
    RETURN_IF_ERROR(files_.Announce({"read", path()}));
    return file_->Read(offset, buffer.subspan(0, files_.max_transfer));
  }
  absl::StatusOr<int64_t> Write(int64_t offset, std::string_view bytes) override {
    RETURN_IF_ERROR(files_.Announce({"write", path()}));
    return file_->Write(offset, bytes.substr(0, files_.max_transfer));
  }
  absl::Status Resize(int64_t size) override {
    RETURN_IF_ERROR(files_.Announce({"resize", path()}));
    return file_->Resize(size);
  }
  absl::Status Close() override {
    RETURN_IF_ERROR(files_.Announce({"close", path()}));
    return file_->Close();
  }
  bool Reflink(const File& source) override {
    if (!files_.Announce({"reflink", source.path()}).ok() || !files_.reflinks) return false;
    return std::filesystem::copy_file(source.path(), path(), std::filesystem::copy_options::overwrite_existing);
  }
  int64_t CopyInKernel(const File& source, ByteRange range, int64_t offset) override {
    if (!files_.Announce({"copy", source.path()}).ok()) return 0;
    return file_->CopyInKernel(source, {range.offset, std::min(range.length, files_.max_transfer)}, offset);
  }

 private:
  WatchedFiles& files_;
  const std::unique_ptr<File> file_;
};

}  // namespace

absl::Status WatchedFiles::Announce(Call call) {
  const std::lock_guard lock(mutex_);
  return hook(calls.emplace_back(std::move(call)));
}

absl::StatusOr<std::unique_ptr<File>> WatchedFiles::Open(const Path& path) {
  RETURN_IF_ERROR(Announce({"open", path}));
  ASSIGN_OR_RETURN(std::unique_ptr<File> file, local_.Open(path));
  return std::make_unique<WatchedFile>(*this, std::move(file));
}

absl::StatusOr<std::unique_ptr<File>> WatchedFiles::Create(const Path& path, int permissions) {
  RETURN_IF_ERROR(Announce({"create", path}));
  ASSIGN_OR_RETURN(std::unique_ptr<File> file, local_.Create(path, permissions));
  return std::make_unique<WatchedFile>(*this, std::move(file));
}

absl::StatusOr<std::unique_ptr<File>> WatchedFiles::LockFolder(const Path& path) {
  RETURN_IF_ERROR(Announce({"lock", path}));
  return local_.LockFolder(path);
}

absl::Status WatchedFiles::Rename(const Path& from, const Path& to, bool replace) {
  RETURN_IF_ERROR(Announce({"rename", from, to}));
  return local_.Rename(from, to, replace);
}

absl::Status WatchedFiles::Remove(const Path& path) {
  RETURN_IF_ERROR(Announce({"remove", path}));
  return local_.Remove(path);
}

}  // namespace opshift::io
