// Decides whether two values agree.
#pragma once

#include <optional>

#include "tools/verify/data.h"
#include "tools/verify/verification.h"

namespace opshift::verify {

struct Tolerance {
  // The least precise type that the model computes in. A float that was a float16 is no better than one.
  ir::DataType coarsest = ir::kDouble;
  std::optional<double> chosen;  // By the user.
};

// Floating-point numbers agree if |actual - expected| <= t * (|expected| + m + 0.01), where t is the
// tolerance and m is the median magnitude of the expected tensor. Everything else must be equal.
Comparison Compare(const Data& expected, const Data& actual, const Tolerance& tolerance);

// False for a value that is empty, or all NaN and infinity: agreeing on it proves little.
bool IsInformative(const Data& data);

}  // namespace opshift::verify
