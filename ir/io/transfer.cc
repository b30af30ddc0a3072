#include "ir/io/transfer.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "ir/status_macros.h"

namespace opshift::io {
namespace {

constexpr int64_t kChunkBytes = 256 << 10;
// Shorter ranges cost fewer system calls through the buffer.
constexpr int64_t kShortRangeBytes = 64 << 10;
// Small enough that progress and cancellation stay prompt on a slow disk.
constexpr int64_t kKernelCopyBytes = 16 << 20;
constexpr int64_t kPageBytes = 4096;

absl::Status Fill(const File& file, int64_t offset, absl::Span<char> buffer) {
  while (!buffer.empty()) {
    ASSIGN_OR_RETURN(const int64_t count, file.Read(offset, buffer));
    if (count == 0) {
      return absl::DataLossError(absl::StrCat("'", file.path().native(), "' was cut short while it was being read"));
    }
    offset += count;
    buffer.remove_prefix(count);
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status AppendRange(const File& file, ByteRange range, std::string& out) {
  out.resize(out.size() + range.length);
  return Fill(file, range.offset, absl::MakeSpan(out).last(range.length));
}

absl::StatusOr<std::string> ReadRange(const File& file, ByteRange range) {
  std::string bytes;
  RETURN_IF_ERROR(AppendRange(file, range, bytes));
  return bytes;
}

absl::Status ForEachChunk(const File& file, ByteRange range, absl::FunctionRef<absl::Status(std::string_view)> visit) {
  std::string chunk;
  for (int64_t at = range.offset; at < range.end(); at += kChunkBytes) {
    chunk.resize(std::min(kChunkBytes, range.end() - at));
    RETURN_IF_ERROR(Fill(file, at, absl::MakeSpan(chunk)));
    RETURN_IF_ERROR(visit(chunk));
  }
  return absl::OkStatus();
}

absl::Status Progress::Advance(int64_t bytes) {
  const int64_t done = done_ += bytes;
  if (report_ && bytes > 0) report_(done, std::max<int64_t>(done, total_));
  if (stopped_ || (cancelled_ && cancelled_())) return absl::CancelledError("cancelled; nothing was written");
  return absl::OkStatus();
}

absl::Status FileWriter::Append(std::string_view bytes) {
  if (std::ssize(bytes) >= kChunkBytes) {
    RETURN_IF_ERROR(Flush());
    return Write(bytes);
  }
  buffer_.append(bytes);
  return std::ssize(buffer_) >= kChunkBytes ? Flush() : absl::OkStatus();
}

absl::Status FileWriter::Append(const File& source, ByteRange range) {
  if (range.length < kShortRangeBytes) {
    RETURN_IF_ERROR(AppendRange(source, range, buffer_));
    return std::ssize(buffer_) >= kChunkBytes ? Flush() : absl::OkStatus();
  }
  RETURN_IF_ERROR(Flush());
  while (range.length > 0) {
    const ByteRange data = source.FirstData(range);
    position_ += data.offset - range.offset;
    RETURN_IF_ERROR(progress_.Advance(data.offset - range.offset));
    RETURN_IF_ERROR(Copy(source, data));
    range = {data.end(), range.end() - data.end()};
  }
  return absl::OkStatus();
}

absl::Status FileWriter::CopyWhole(const File& source, int64_t size) {
  if (size < kShortRangeBytes || !file_->Reflink(source)) return Append(source, {0, size});
  written_ = position_ = size;
  return progress_.Advance(size);
}

absl::Status FileWriter::PadTo(int64_t offset) {
  const int64_t gap = offset - position_ - std::ssize(buffer_);
  if (gap < kShortRangeBytes) return Append(std::string(gap, '\0'));
  RETURN_IF_ERROR(Flush());
  position_ = offset;
  return progress_.Advance(gap);
}

absl::Status FileWriter::Finish() {
  RETURN_IF_ERROR(Flush());
  if (written_ < position_) RETURN_IF_ERROR(file_->Resize(position_));
  return file_->Close();
}

absl::Status FileWriter::Flush() {
  RETURN_IF_ERROR(Write(buffer_));
  buffer_.clear();
  return absl::OkStatus();
}

absl::Status FileWriter::Write(std::string_view bytes) {
  while (!bytes.empty()) {
    ASSIGN_OR_RETURN(const int64_t count, file_->Write(position_, bytes.substr(0, kKernelCopyBytes)));
    if (count == 0) {
      return absl::AbortedError(absl::StrCat("cannot write '", file_->path().native(), "': it takes no more bytes"));
    }
    bytes.remove_prefix(count);
    written_ = position_ += count;
    RETURN_IF_ERROR(progress_.Advance(count));
  }
  return absl::OkStatus();
}

absl::Status FileWriter::Copy(const File& source, ByteRange range) {
  if (range.length >= kChunkBytes) file_->Preallocate({position_, range.length});
  // Bytes that shift within their pages can share no blocks, and the kernel copies them at half our speed.
  const bool pages_match = (range.offset - position_) % kPageBytes == 0;
  while (pages_match && kernel_copies_ && range.length > 0) {
    const int64_t count =
        file_->CopyInKernel(source, {range.offset, std::min(range.length, kKernelCopyBytes)}, position_);
    kernel_copies_ = count > 0;
    range = {range.offset + count, range.length - count};
    if (count > 0) written_ = position_ += count;
    RETURN_IF_ERROR(progress_.Advance(count));
  }
  // Writes that start on a chunk's boundary get the page cache's larger pages.
  const ByteRange head = {range.offset, std::min(range.length, kChunkBytes - position_ % kChunkBytes)};
  const auto write = [&](std::string_view chunk) { return Write(chunk); };
  RETURN_IF_ERROR(ForEachChunk(source, head, write));
  return ForEachChunk(source, {head.end(), range.length - head.length}, write);
}

}  // namespace opshift::io
