// What the fuzzers and their seeded test do with an input. Each returns what went wrong, or nothing.
#pragma once

#include <string>
#include <string_view>

namespace opshift::io {

// Reads the bytes as a model file, and compares the verdict and the message with protobuf's own parser.
// Then writes the model back, and compares that with protobuf's own serialiser.
std::string FuzzWireReader(std::string_view bytes);

// Parses the bytes as an external tensor, and compares the reference with one worked out in 128 bits.
std::string FuzzReference(std::string_view bytes);

}  // namespace opshift::io
