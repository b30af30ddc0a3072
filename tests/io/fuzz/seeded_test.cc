// A short, repeatable pass of the fuzz targets, over mutations of the fuzzers' own seeds.
#include <fstream>
#include <random>

#include "absl/strings/escaping.h"
#include "gtest/gtest.h"
#include "tests/io/fuzz/targets.h"

namespace opshift::io {
namespace {

std::vector<std::string> Seeds(const std::string& target) {
  std::ifstream file("tests/io/fuzz/" + target + ".hex");
  std::vector<std::string> seeds;
  for (std::string line; std::getline(file, line);) EXPECT_TRUE(absl::HexStringToBytes(line, &seeds.emplace_back()));
  return seeds;
}

void Mutate(std::string& bytes, const std::string& other, std::mt19937& random) {
  const size_t at = random() % (bytes.size() + 1), length = 1 + random() % 12;
  const std::string piece = other.substr(random() % other.size(), length);
  switch (random() % 6) {
    case 0:
      bytes.erase(at, length);
      break;
    case 1:
      bytes.insert(at, piece);
      break;
    case 2:
      bytes += other;  // Protobuf merges the two.
      break;
    case 3:
      bytes.replace(at, piece.size(), piece);
      break;
    default:
      if (at < bytes.size()) bytes[at] = static_cast<char>(bytes[at] ^ (1 << random() % 8));
  }
}

void Fuzz(const std::string& name, std::string (*target)(std::string_view), int rounds) {
  const std::vector<std::string> seeds = Seeds(name);
  ASSERT_GE(seeds.size(), 20);
  std::mt19937 random(1);
  for (int round = 0; round < rounds; ++round) {
    std::string bytes = seeds[round % seeds.size()];
    for (int count = round / std::ssize(seeds) % 4; count > 0; --count)
      Mutate(bytes, seeds[random() % seeds.size()], random);
    ASSERT_EQ(target(bytes), "") << absl::BytesToHexString(bytes);
  }
}

TEST(SeededFuzz, WireReaderAgreesWithProtobuf) { Fuzz("wire", FuzzWireReader, 20'000); }
TEST(SeededFuzz, ReferenceParserAgreesWithWideArithmetic) { Fuzz("reference", FuzzReference, 100'000); }

}  // namespace
}  // namespace opshift::io
