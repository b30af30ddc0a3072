#include "tests/io/fuzz/targets.h"

#include <algorithm>
#include <limits>
#include <map>
#include <optional>

#include "absl/strings/str_cat.h"
#include "ir/io/reference.h"
#include "ir/io/wire_reader.h"
#include "ir/io/wire_writer.h"

namespace opshift::io {
namespace {

// Gives at most 61 bytes at a time, so that every read may be a short one.
class MemoryFile : public File {
 public:
  explicit MemoryFile(std::string_view bytes) : bytes_(bytes) {}

  const Path& path() const override { return path_; }
  int descriptor() const override { return -1; }
  absl::StatusOr<FileInfo> Info() const override { return FileInfo{.size = std::ssize(bytes_)}; }
  absl::StatusOr<int64_t> Read(int64_t offset, absl::Span<char> buffer) const override {
    return static_cast<int64_t>(bytes_.copy(buffer.data(), std::min<size_t>(buffer.size(), 61), offset));
  }
  ByteRange FirstData(ByteRange range) const override { return range; }
  absl::StatusOr<int64_t> Write(int64_t, std::string_view) override { return absl::AbortedError("read-only"); }
  absl::Status Resize(int64_t) override { return absl::AbortedError("read-only"); }
  absl::Status Close() override { return absl::OkStatus(); }
  bool Reflink(const File&) override { return false; }
  int64_t CopyInKernel(const File&, ByteRange, int64_t) override { return 0; }
  void Preallocate(ByteRange) override {}

 private:
  Path path_ = "memory";
  std::string_view bytes_;
};

constexpr __int128 kMaxInt64 = std::numeric_limits<int64_t>::max();

std::optional<__int128> Decimal(const std::string& text) {
  __int128 number = 0;
  for (const char digit : text) {
    if (digit < '0' || digit > '9' || (number = number * 10 + (digit - '0')) > kMaxInt64) return std::nullopt;
  }
  return text.empty() ? std::nullopt : std::optional(number);
}

std::optional<ByteRange> ExpectedRange(const onnx::TensorProto& tensor) {
  std::map<std::string, std::string> keys = {{"offset", "0"}, {"length", "0"}};
  for (const auto& entry : tensor.external_data()) keys[entry.key()] = entry.value();
  const std::optional<__int128> offset = Decimal(keys["offset"]), length = Decimal(keys["length"]);
  if (keys["location"].empty() || std::ranges::count(keys["location"], '\0') > 0) return std::nullopt;
  if (!offset || !length || tensor.data_type() == onnx::TensorProto::STRING) return std::nullopt;
  __int128 size = *length;
  if (__int128 bits = ir::Info(tensor.data_type()).bits) {
    for (const int64_t dim : tensor.dims()) {
      if (dim < 0) return std::nullopt;
      bits = std::min(bits * dim, kMaxInt64 + 1);
    }
    size = (bits + 7) / 8;
    if (bits > kMaxInt64 || (*length != 0 && *length != size)) return std::nullopt;
  } else if (size == 0) {
    return std::nullopt;
  }
  if (*offset + size > kMaxInt64) return std::nullopt;
  return ByteRange{static_cast<int64_t>(*offset), static_cast<int64_t>(size)};
}

}  // namespace

std::string FuzzWireReader(std::string_view bytes) {
  onnx::ModelProto expected;
  const bool parses = expected.ParseFromString(bytes);
  // Low limits send short inputs down the paths of large tensors.
  for (const int64_t max_loaded : {0, 12}) {
    const absl::StatusOr<onnx::ModelProto> read = ReadWire(MemoryFile(bytes), std::ssize(bytes), max_loaded);
    if (read.ok() != parses) return absl::StrCat("protobuf disagrees with the verdict ", read.status().ToString());
    if (!parses) continue;

    onnx::ModelProto frame = *read;
    onnx::GraphProto nodes;
    if (frame.has_graph()) nodes.mutable_node()->Swap(frame.mutable_graph()->mutable_node());
    const WireImage image(std::move(frame), {nodes.SerializeAsString()}, /*has_marks=*/true);
    std::string written;
    for (const WireImage::Piece& piece : image.pieces()) {
      written += piece.bytes;
      if (piece.payload) written += bytes.substr(piece.payload->offset, piece.payload->length);
    }
    if (image.size() != std::ssize(written)) return "the computed size is wrong";
    // A payload keeps its padded varints, which protobuf would shorten.
    onnx::ModelProto reread;
    if (!reread.ParseFromString(written)) return "protobuf cannot parse what was written";
    if (reread.SerializeAsString() != expected.SerializeAsString()) return "the model changed";
    if (bytes == expected.SerializeAsString() && written != bytes) return "the bytes are not protobuf's";
  }
  return "";
}

std::string FuzzReference(std::string_view bytes) {
  onnx::TensorProto proto;
  if (!proto.ParseFromString(bytes)) return "";
  const std::optional<ByteRange> expected = ExpectedRange(proto);
  const ir::Tensor tensor(std::move(proto));
  const absl::StatusOr<Reference> parsed = ParseReference(tensor);
  if (parsed.ok() != expected.has_value()) return absl::StrCat("wrong verdict ", parsed.status().ToString());
  if (!parsed.ok()) return absl::IsInvalidArgument(parsed.status()) ? "" : "wrong status code";
  return parsed->range.offset == expected->offset && parsed->range.length == expected->length ? "" : "wrong range";
}

}  // namespace opshift::io
