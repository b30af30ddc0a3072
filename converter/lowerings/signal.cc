// Fourier transforms of a fixed length, as products with tables of sines and cosines, and the mel filter bank.
#include <algorithm>
#include <cmath>
#include <complex>
#include <numbers>

#include "converter/lowerings/families.h"

namespace opshift {
namespace {

constexpr int64_t kMaxTableSize = 1 << 23;

struct Transform {
  int64_t length;
  int64_t inputs, input_parts;  // A real number has one part, and a complex one two.
  int64_t outputs, output_parts;
  bool inverse = false;
};

// What one part of an input adds to one part of an output.
double Coefficient(const Transform& t, int64_t input, int64_t input_part, int64_t output, int64_t output_part) {
  const double angle =
      2 * std::numbers::pi * static_cast<double>(input * output % t.length) / static_cast<double>(t.length);
  std::complex<double> term = std::polar(t.inverse ? 1 / static_cast<double>(t.length) : 1, t.inverse ? angle : -angle);
  if (input_part == 1) term *= std::complex<double>(0, 1);
  // A one-sided spectrum leaves out the mirror image of its inner bins.
  if (t.output_parts == 1 && input > 0 && 2 * input != t.length) term *= 2;
  const double part = output_part == 0 ? term.real() : term.imag();
  // The sine of a rounded pi is not quite 0, and its sign would turn the phase of a real bin by a whole circle.
  return std::abs(part) < 1e-12 * std::abs(term) ? 0 : part;
}

absl::Status CheckSize(const Transform& t) {
  if (t.length < 1 || t.input_parts < 1 || t.input_parts > 2)
    return Malformed("its length or its last axis is out of range");
  if (Product({t.inputs, t.input_parts, t.outputs, t.output_parts}) <= kMaxTableSize) return absl::OkStatus();
  return Refuse("the transform is too long for a table of sines and cosines");
}

absl::Status Dft(Builder& b) {
  Value* x = Widen(b, b.in(0));
  ASSIGN_OR_RETURN(const DataType type, b.NeedType(x));
  ASSIGN_OR_RETURN(const int64_t rank, b.NeedRank(x));
  ASSIGN_OR_RETURN(const int64_t axis, b.NeedAxis(x, b.Int("axis")));
  if (axis == rank - 1) return Malformed("its axis is that of the real and imaginary parts");
  ASSIGN_OR_RETURN(const int64_t given, b.NeedLength(x, axis));
  ASSIGN_OR_RETURN(const int64_t parts, b.NeedLength(x, -1));
  const bool inverse = b.Int("inverse") != 0, onesided = b.Int("onesided") != 0, to_real = inverse && onesided;
  ASSIGN_OR_RETURN(const Ints lengths,
                   b.in(1) ? b.NeedInts(b.in(1), "dft_length") : Ints{to_real ? 2 * (given - 1) : given});
  const int64_t length = lengths.at(0), bins = length / 2 + 1;
  const Transform t = {length,          std::min(given, to_real ? bins : length),
                       parts,           onesided && !inverse ? bins : length,
                       to_real ? 1 : 2, inverse};
  RETURN_IF_ERROR(CheckSize(t));

  std::vector<double> table;
  for (int64_t row = 0; row < t.inputs * parts; ++row) {
    for (int64_t column = 0; column < t.outputs * t.output_parts; ++column) {
      table.push_back(Coefficient(t, row / parts, row % parts, column / t.output_parts, column % t.output_parts));
    }
  }
  x = MoveAxis(b, Slice(b, x, axis, 0, t.inputs), rank, axis, rank - 2);
  Ints shape(rank - 2);
  shape.push_back(t.inputs * parts);
  Value* y = b.Op("MatMul", {Reshape(b, x, shape),
                             b.Const(Literal::OfNumbers(type, {shape.back(), t.outputs * t.output_parts}, table))});
  shape.back() = t.outputs;
  shape.push_back(t.output_parts);
  return b.Replace(Unwiden(b, MoveAxis(b, Reshape(b, y, shape), rank, rank - 2, axis), b.in(0)));
}

absl::StatusOr<int64_t> FrameLength(Builder& b) {
  if (b.in(2) && b.LengthOf(b.in(2), 0)) return *b.LengthOf(b.in(2), 0);
  if (!b.in(3)) return b.in(2) ? b.NeedLength(b.in(2), 0) : b.NeedLength(b.in(0), 1);
  ASSIGN_OR_RETURN(const Ints length, b.NeedInts(b.in(3), "frame_length"));
  return length.at(0);
}

// [batch, time, parts] and [filters, parts, length] give [batch, frames, filters].
Value* FilterFrames(Builder& b, Value* x, Value* filters, const Transform& t, int64_t step) {
  if (b.TypeOf(x) != ir::kDouble) {
    Value* y = b.Op("Conv", {Transpose(b, x, {0, 2, 1}), filters},
                    {{"kernel_shape", Ints{t.length}}, {"strides", Ints{step}}});
    return Transpose(b, y, {0, 2, 1});
  }
  // onnxruntime has no Conv for doubles.
  Value* starts = b.Op("Range", {b.Int64(0), Sub(b, ScalarLength(b, x, 1), b.Int64(t.length - 1)), b.Int64(step)});
  Value* frames = Take(b, x, Add(b, Unsqueeze(b, starts, {1}), b.Int64s(Sequence(0, t.length))), 1);
  const int64_t taps = t.length * t.input_parts;
  return b.Op("MatMul", {Reshape(b, frames, {0, 0, taps}), Reshape(b, Transpose(b, filters, {2, 1, 0}), {taps, -1})});
}

absl::Status Stft(Builder& b) {
  Value* x = Widen(b, b.in(0));
  ASSIGN_OR_RETURN(const DataType type, b.NeedType(x));
  // Exporters write a real signal without its last axis too.
  if (b.RankOf(x) == 2) x = Unsqueeze(b, x, {2});
  ASSIGN_OR_RETURN(const int64_t parts, b.NeedLength(x, 2));
  ASSIGN_OR_RETURN(const Ints step, b.NeedInts(b.in(1), "frame_step"));
  ASSIGN_OR_RETURN(const int64_t length, FrameLength(b));
  const Transform t = {length, length, parts, b.Int("onesided") ? length / 2 + 1 : length, 2};
  RETURN_IF_ERROR(CheckSize(t));

  const Literal* known = b.ConstantOf(b.in(2));
  const std::vector<double> window = known ? known->numbers() : std::vector<double>(length, 1);
  std::vector<double> table;
  for (int64_t filter = 0; filter < 2 * t.outputs; ++filter) {
    for (int64_t tap = 0; tap < parts * length; ++tap) {
      table.push_back(window.at(tap % length) * Coefficient(t, tap % length, tap / length, filter / 2, filter % 2));
    }
  }
  Value* filters = b.Const(Literal::OfNumbers(type, {2 * t.outputs, parts, length}, table));
  if (b.in(2) && !known) filters = Mul(b, filters, Widen(b, b.in(2)));
  if (step.at(0) < 1) return Malformed("its step is not positive");
  return b.Replace(Unwiden(b, Reshape(b, FilterFrames(b, x, filters, t, step[0]), {0, 0, t.outputs, 2}), b.in(0)));
}

absl::Status MelWeightMatrix(Builder& b) {
  std::vector<double> given;
  for (size_t i = 0; i < 5; ++i) {
    ASSIGN_OR_RETURN(const std::vector<double> number, b.NeedNumbers(b.in(i), b.version().input(i)->name));
    given.push_back(number.at(0));
  }
  const double length = given[1], rate = given[2];
  if (!(given[0] >= 0 && length >= 0 && given[3] >= 0 && given[3] <= given[4] && given[4] <= rate && rate > 0))
    return Malformed("its band is out of range");
  if ((given[0] + 1) * (length + 1) > kMaxTableSize) return Refuse("its matrix would be too large");
  const auto type = static_cast<DataType>(b.Int("output_datatype"));
  if (!IsPlainNumber(type)) return Malformed("output_datatype is out of range");
  const int64_t bands = std::llround(given[0]), bins = std::llround(length) / 2 + 1;
  const auto mel = [](double hertz) { return 2595 * std::log10(1 + hertz / 700); };
  const auto edge = [&](int64_t i) {
    const double at = mel(given[3]) + static_cast<double>(i) * ((mel(given[4]) - mel(given[3])) / (given[0] + 2));
    return std::floor((length + 1) * (700 * (std::pow(10, at / 2595) - 1)) / rate);
  };
  std::vector<double> weights(bins * bands);
  for (int64_t band = 0; band < bands; ++band) {
    const double low = edge(band), peak = edge(band + 1), high = edge(band + 2);
    for (int64_t bin = 0; bin < bins; ++bin) {
      const auto at = static_cast<double>(bin);
      if (at < low || (at > peak && at >= high)) continue;
      weights[bin * bands + band] = at == peak  ? 1
                                    : at < peak ? (at - low) / (peak - low)
                                                : (high - at) / (high - peak);
    }
  }
  return b.Replace(b.Const(Literal::OfNumbers(type, {bins, bands}, weights)));
}

constexpr Lowering kLowerings[] = {
    {.ops = "DFT",
     .lower = Dft,
     .from = 17,
     .how = "MatMul with a table",
     .conditions = "A fixed length, and a table of at most 2^23 numbers"},
    {.ops = "MelWeightMatrix", .lower = MelWeightMatrix, .how = "A constant", .conditions = "Constant inputs"},
    {.ops = "STFT",
     .lower = Stft,
     .how = "Conv with a table",
     .conditions = "A fixed step and frame length, and a table of at most 2^23 numbers"},
};

}  // namespace

Lowerings SignalLowerings() { return kLowerings; }

}  // namespace opshift
