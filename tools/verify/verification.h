// What a comparison of two models is asked to do, and what it found.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "converter/report.h"

namespace opshift::verify {

struct InputFile {
  std::string name;  // Of the model's input. If empty, the file says.
  std::filesystem::path path;
};

struct VerifyOptions {
  std::vector<InputFile> inputs;        // Inputs that they do not cover are generated.
  std::map<std::string, int64_t> dims;  // Sizes of symbolic dimensions.
  std::optional<double> tolerance;      // For floating-point values, instead of their type's.
  std::filesystem::path onnxruntime;    // The library or its folder. If empty, it is searched for.
  bool allow_outside_data = false;      // For the source.
  std::function<bool()> cancelled;
};

// From best to worst.
enum class Outcome {
  kAgree,
  kRandom,  // Not comparable: the two models drew other random numbers.
  kDiffer,
};

struct Comparison {
  std::string name;
  Outcome outcome = Outcome::kAgree;
  double max_difference = 0;  // Absolute. Infinite where there is no number for it.
  double tolerance = 0;       // Relative. 0 for exact types.
  std::string detail;         // Where and how the values differ.
};

struct Verification {
  Outcome outcome = Outcome::kAgree;
  std::string onnxruntime_version;
  std::vector<Comparison> outputs;
  // The source's first value that departs and leads to an output that differs.
  std::optional<Comparison> first_difference;
  std::vector<std::string> notices;
};

struct VerifiedConversion {
  Verification verification;
  std::optional<Report> report;  // Nothing if the outputs differ.
};

}  // namespace opshift::verify
