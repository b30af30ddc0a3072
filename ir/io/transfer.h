// Whole reads, writes and copies on top of File's partial ones, in bounded memory. Internal.
#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "ir/io/file_system.h"

namespace opshift::io {

// kDataLoss if the file ends first.
absl::Status AppendRange(const File& file, ByteRange range, std::string& out);
absl::StatusOr<std::string> ReadRange(const File& file, ByteRange range);
absl::Status ForEachChunk(const File& file, ByteRange range, absl::FunctionRef<absl::Status(std::string_view)> visit);

// Counts the bytes of one output, tells the caller, and asks whether to stop.
class Progress {
 public:
  Progress(std::function<void(int64_t, int64_t)> report, std::function<bool()> cancelled)
      : report_(std::move(report)), cancelled_(std::move(cancelled)) {}

  void Expect(int64_t bytes) { total_ += bytes; }
  // kCancelled once the caller or Stop() has said so.
  absl::Status Advance(int64_t bytes);
  void Stop() { stopped_ = true; }

 private:
  std::function<void(int64_t, int64_t)> report_;
  std::function<bool()> cancelled_;
  std::atomic<int64_t> done_ = 0, total_ = 0;
  std::atomic<bool> stopped_ = false;
};

// Fills a new file from front to back. Holes in a source stay holes.
class FileWriter {
 public:
  FileWriter(std::unique_ptr<File> file, Progress& progress) : file_(std::move(file)), progress_(progress) {}

  absl::Status Append(std::string_view bytes);
  absl::Status Append(const File& source, ByteRange range);
  // As the file's only content: by reflink if possible.
  absl::Status CopyWhole(const File& source, int64_t size);
  // Zeros up to `offset`.
  absl::Status PadTo(int64_t offset);
  absl::Status Finish();

 private:
  absl::Status Flush();
  absl::Status Write(std::string_view bytes);
  absl::Status Copy(const File& source, ByteRange range);

  std::unique_ptr<File> file_;
  Progress& progress_;
  std::string buffer_;
  int64_t position_ = 0;  // Where the buffer goes.
  int64_t written_ = 0;   // The end of the last write; short of position_ after a hole.
  bool kernel_copies_ = true;
};

}  // namespace opshift::io
