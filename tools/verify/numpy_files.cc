#include "tools/verify/numpy_files.h"

#include <algorithm>
#include <cstring>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "ir/status_macros.h"
#include "zlib-ng.h"

namespace opshift::verify {
namespace {

absl::Status Damaged() { return absl::InvalidArgumentError("it is cut short or damaged"); }

// Empty past the end.
std::string_view Slice(std::string_view bytes, size_t offset, size_t length = std::string_view::npos) {
  return bytes.substr(std::min(offset, bytes.size()), length);
}

// Little-endian, and zero past the end.
uint64_t Integer(std::string_view bytes, size_t offset, size_t width) {
  uint64_t value = 0;
  Slice(bytes, offset, width).copy(reinterpret_cast<char*>(&value), width);
  return value;
}

// From the header, a Python dictionary: what stands between `open` and `close` after the key.
std::string_view Field(std::string_view header, std::string_view key, char open, char close) {
  const std::string_view value = Slice(header, header.find(':', header.find(key)));
  const size_t start = value.find(open);
  return start == std::string_view::npos ? "" : value.substr(start + 1, value.find(close, start + 1) - start - 1);
}

std::optional<ir::DataType> TypeOf(std::string_view code) {
  constexpr std::pair<std::string_view, ir::DataType> kTypes[] = {
      {"b1", ir::kBool},  {"i1", ir::kInt8},   {"i2", ir::kInt16},     {"i4", ir::kInt32},      {"i8", ir::kInt64},
      {"u1", ir::kUint8}, {"u2", ir::kUint16}, {"u4", ir::kUint32},    {"u8", ir::kUint64},     {"f2", ir::kFloat16},
      {"f4", ir::kFloat}, {"f8", ir::kDouble}, {"c8", ir::kComplex64}, {"c16", ir::kComplex128}};
  if (code.starts_with('U') || code.starts_with('S')) return ir::kString;
  const auto found = std::ranges::find(kTypes, code, [](const auto& entry) { return entry.first; });
  return found == std::end(kTypes) ? std::nullopt : std::optional(found->second);
}

std::string ToRowMajor(std::string_view bytes, const std::vector<int64_t>& shape, size_t width) {
  std::string result(bytes.size(), '\0');
  for (size_t from = 0; from * width < bytes.size(); ++from) {
    size_t to = 0, rest = from;
    for (const int64_t size : shape) {
      to = to * size + rest % size;
      rest /= size;
    }
    bytes.copy(&result[to * width], width, from * width);
  }
  return result;
}

std::string ToUtf8(std::string_view utf32) {
  std::string text;
  for (size_t i = 0; i < utf32.size(); i += 4) {
    const uint64_t point = Integer(utf32, i, 4);
    const int continuations = (point >= 0x80) + (point >= 0x800) + (point >= 0x10000);
    constexpr uint8_t kLeads[] = {0x00, 0xC0, 0xE0, 0xF0};
    text += static_cast<char>(kLeads[continuations] | point >> (6 * continuations));
    for (int k = continuations; k-- > 0;) text += static_cast<char>(0x80 | (point >> (6 * k) & 0x3F));
  }
  return text;
}

absl::StatusOr<std::string> Inflate(std::string_view packed, size_t size) {
  constexpr size_t kBestRatio = 1032;  // Of the deflate format.
  if (size > (packed.size() + 1) * kBestRatio) return Damaged();
  std::string bytes(size, '\0');
  zng_stream stream = {.next_in = reinterpret_cast<const uint8_t*>(packed.data()),
                       .avail_in = static_cast<uint32_t>(packed.size()),
                       .next_out = reinterpret_cast<uint8_t*>(bytes.data()),
                       .avail_out = static_cast<uint32_t>(size)};
  if (zng_inflateInit2(&stream, -MAX_WBITS) != Z_OK) return Damaged();
  const int result = zng_inflate(&stream, Z_FINISH);
  zng_inflateEnd(&stream);
  if (result != Z_STREAM_END) return Damaged();
  return bytes;
}

// The contents of the member that an entry of a zip file's central directory describes.
absl::StatusOr<std::string> Extract(std::string_view file, std::string_view entry) {
  const uint64_t method = Integer(entry, 10, 2), checksum = Integer(entry, 16, 4), packed_size = Integer(entry, 20, 4),
                 size = Integer(entry, 24, 4), offset = Integer(entry, 42, 4);
  if (size == UINT32_MAX || offset == UINT32_MAX) return absl::InvalidArgumentError("it is past 2 GiB; use .npy files");
  const std::string_view local = Slice(file, offset);
  std::string bytes(Slice(local, 30 + Integer(local, 26, 2) + Integer(local, 28, 2), packed_size));
  if (method == Z_DEFLATED) {
    ASSIGN_OR_RETURN(bytes, Inflate(bytes, size));
  }
  if (zng_crc32_z(0, reinterpret_cast<const uint8_t*>(bytes.data()), bytes.size()) != checksum) return Damaged();
  return bytes;
}

}  // namespace

absl::StatusOr<Data> ParseNpy(std::string_view file) {
  if (!file.starts_with("\x93NUMPY")) return absl::InvalidArgumentError("it is not a numpy file");
  const size_t length_width = Integer(file, 6, 1) == 1 ? 2 : 4, header_length = Integer(file, 8, length_width);
  const std::string_view header = Slice(file, 8 + length_width, header_length);
  if (header.size() != header_length) return Damaged();
  std::string bytes(Slice(file, 8 + length_width + header_length));

  // A byte order, a kind and a size, such as "<f4".
  const std::string_view code = Field(header, "descr", '\'', '\'');
  const std::optional<ir::DataType> type = TypeOf(Slice(code, 1));
  uint32_t size = 0;
  if (!type || !absl::SimpleAtoi(Slice(code, 2), &size)) {
    return absl::InvalidArgumentError(absl::StrCat("its dtype '", code, "' is not supported; use a .pb file"));
  }
  std::vector<int64_t> shape;
  for (const std::string_view text : absl::StrSplit(Field(header, "shape", '(', ')'), ',', absl::SkipWhitespace())) {
    if (!absl::SimpleAtoi(text, &shape.emplace_back())) return Damaged();
  }
  ASSIGN_OR_RETURN(const int64_t count, ElementCount(shape));
  const bool is_unicode = code[1] == 'U';
  const size_t width = size_t{size} * (is_unicode ? 4 : 1);
  if (width == 0 || bytes.size() % width != 0 || std::cmp_not_equal(bytes.size() / width, count)) return Damaged();

  if (code[0] == '>') {
    const size_t word = is_unicode ? 4 : IsComplex(*type) ? width / 2 : width;
    for (size_t i = 0; i < bytes.size(); i += word) std::reverse(&bytes[i], &bytes[i] + word);
  }
  if (Field(header, "fortran_order", ' ', ',') == "True") bytes = ToRowMajor(bytes, shape, width);

  ASSIGN_OR_RETURN(Data data, NewTensor(*type, std::move(shape)));
  for (size_t i = 0; i < data.strings.size(); ++i) {
    const std::string_view padded = Slice(bytes, i * width, width);
    data.strings[i] = is_unicode ? ToUtf8(padded) : padded;
    data.strings[i].erase(data.strings[i].find_last_not_of('\0') + 1);
  }
  if (*type != ir::kString) data.bytes = std::move(bytes);
  return data;
}

absl::StatusOr<NamedData> ParseNpz(std::string_view file) {
  const std::string_view end_record = Slice(file, file.rfind("PK\5\6"));
  if (end_record.size() < 22) return Damaged();
  NamedData arrays;
  std::string_view entry = Slice(file, Integer(end_record, 16, 4));
  for (uint64_t left = Integer(end_record, 10, 2); left > 0; --left) {
    if (!entry.starts_with("PK\1\2")) return Damaged();
    const std::string_view name = Slice(entry, 46, Integer(entry, 28, 2));
    ASSIGN_OR_RETURN(const std::string member, Extract(file, entry));
    ASSIGN_OR_RETURN(arrays[std::string(absl::StripSuffix(name, ".npy"))], ParseNpy(member));
    entry = Slice(entry, 46 + name.size() + Integer(entry, 30, 2) + Integer(entry, 32, 2));
  }
  return arrays;
}

}  // namespace opshift::verify
