// libFuzzer's entry point. The environment variable FUZZ_TARGET chooses the target; see run.sh.
#include <cstdint>
#include <cstdio>
#include <cstdlib>

#include "tests/io/fuzz/targets.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  static const auto target = [] {
    const char* name = std::getenv("FUZZ_TARGET");
    return name && std::string_view(name) == "reference" ? opshift::io::FuzzReference : opshift::io::FuzzWireReader;
  }();
  const std::string fault = target({reinterpret_cast<const char*>(data), size});
  if (fault.empty()) return 0;
  std::fprintf(stderr, "%s\n", fault.c_str());
  std::abort();
}
