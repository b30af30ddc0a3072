#include "converter/patterns/grid_sampling.h"

#include "absl/strings/match.h"

namespace opshift {
namespace {

// One neighbour of each sampling point. The weight is null for nearest.
struct Tap {
  Value* index;
  Value* weight;
};

class Sampler {
 public:
  explicit Sampler(Builder& b) : b_(b), grid_(Widen(b, b.in(1))) {}

  bool pads_zeros() const { return padding_ == "zeros"; }

  // The taps along one axis of the image, with indices that count its border of zeros, if it has one.
  std::vector<Tap> TapsAlong(int64_t axis, int64_t rank) {
    Value* length = CastLike(b_, ScalarLength(b_, b_.in(0), axis), grid_);
    Value* shifted = Add(b_, Take(b_, grid_, b_.Int64(rank - 1 - axis), rank - 1), Number(1));
    Value* x = aligned_ ? Mul(b_, Div(b_, shifted, Number(2)), Sub(b_, length, Number(1)))
                        : Div(b_, Sub(b_, Mul(b_, shifted, length), Number(1)), Number(2));
    if (mode_ == "nearest") return {{IndexOf(b_.Op("Round", {x}), length), nullptr}};
    Value* floor = b_.Op("Floor", {x});
    Value* past = Sub(b_, x, floor);
    Value* ahead = Sub(b_, Number(1), past);
    const auto at = [&](double step) { return IndexOf(step == 0 ? floor : Add(b_, floor, Number(step)), length); };
    if (absl::EndsWith(mode_, "linear")) return {{at(0), ahead}, {at(1), past}};
    return {{at(-1), FarCubic(past, ahead)},
            {at(0), NearCubic(past)},
            {at(1), NearCubic(ahead)},
            {at(2), FarCubic(ahead, past)}};
  }

 private:
  static constexpr double kCubic = -0.75;

  Value* Number(double value) { return Like(b_, grid_, value); }

  // The cubic kernel at distance d, and at distance 1 + d where rest is 1 - d.
  Value* NearCubic(Value* d) {
    return Add(b_, Mul(b_, Sub(b_, Mul(b_, d, Number(kCubic + 2)), Number(kCubic + 3)), Mul(b_, d, d)), Number(1));
  }
  Value* FarCubic(Value* d, Value* rest) { return Mul(b_, Mul(b_, d, Number(kCubic)), Mul(b_, rest, rest)); }

  Value* Reflect(Value* x, Value* length) {
    Value* edge = Number(aligned_ ? 0 : -0.5);
    Value* width = aligned_ ? b_.Op("Max", {Sub(b_, length, Number(1)), Number(1)}) : length;
    Value* period = Mul(b_, width, Number(2));
    Value* distance = b_.Op("Abs", {Sub(b_, x, edge)});
    Value* phase = Sub(b_, distance, Mul(b_, b_.Op("Floor", {Div(b_, distance, period)}), period));
    return Sub(b_, Add(b_, width, edge), b_.Op("Abs", {Sub(b_, phase, width)}));
  }

  Value* IndexOf(Value* x, Value* length) {
    if (padding_ == "reflection") x = Reflect(x, length);
    if (pads_zeros()) x = Add(b_, x, Number(1));
    return Cast(b_, b_.Op("Clip", {x, Number(0), Add(b_, length, Number(pads_zeros() ? 1 : -1))}), ir::kInt64);
  }

  Builder& b_;
  Value* grid_;
  const std::string mode_ = b_.String("mode");
  const std::string padding_ = b_.String("padding_mode");
  const bool aligned_ = b_.Int("align_corners") != 0;
};

}  // namespace

absl::Status SampleGridByGathers(Builder& b) {
  ASSIGN_OR_RETURN(const int64_t rank, b.version().since < 20 ? 4 : b.NeedRank(b.in(b.RankOf(b.in(0)) ? 0 : 1)));
  ASSIGN_OR_RETURN(const DataType type, b.NeedType(b.in(0)));
  if (rank < 3) return Malformed("its input has no spatial axis");
  if (rank > 6) return Refuse("it has too many spatial axes to write out");
  const bool nearest = b.String("mode") == "nearest";
  if (!nearest && !ir::IsFloating(type)) return Refuse("the rounding of interpolated integers is not specified");

  Sampler sampler(b);
  Value* image = nearest ? b.in(0) : Widen(b, b.in(0));
  Ints border(2 * rank, sampler.pads_zeros() ? 1 : 0);
  border[0] = border[1] = border[rank] = border[rank + 1] = 0;
  image = Pad(b, image, border);
  // A row of channels for each pixel of the batch.
  Value* pixels = b.Op("Flatten", {MoveAxis(b, image, rank, 1, rank - 1)}, {{"axis", rank - 1}});

  std::vector<Tap> taps = {{Unsqueeze(b, Iota(b, ScalarLength(b, image, 0)), Sequence(1, rank - 1)), nullptr}};
  for (int64_t axis = 2; axis < rank; ++axis) {
    const std::vector<Tap> along = sampler.TapsAlong(axis, rank);
    for (const Tap& outer : std::exchange(taps, {})) {
      Value* start = Mul(b, outer.index, ScalarLength(b, image, axis));
      for (const Tap& tap : along)
        taps.push_back({Add(b, start, tap.index), outer.weight ? Mul(b, outer.weight, tap.weight) : tap.weight});
    }
  }
  Value* sum = nullptr;
  for (const Tap& tap : taps) {
    Value* term = Take(b, pixels, tap.index);
    if (tap.weight) term = Mul(b, term, Unsqueeze(b, CastLike(b, tap.weight, image), {rank - 1}));
    sum = sum ? Add(b, sum, term) : term;
  }
  return b.Replace(Cast(b, MoveAxis(b, sum, rank, rank - 1, 1), type));
}

}  // namespace opshift
