// AveragePool, MaxPool and LpPool.
#include <algorithm>
#include <cmath>
#include <limits>

#include "converter/adapters/families.h"

namespace opshift {
namespace {

// Along one spatial axis.
struct Window {
  int64_t span() const { return (kernel - 1) * dilation + 1; }

  int64_t kernel, stride, dilation;
  int64_t before, after;  // The declared pads.
  int64_t overhang;       // The further end pad with which floor mode gives the windows of ceil mode.
  bool drops_last;        // Whether ceil mode may have a window that starts in the end padding.
};
using Windows = std::vector<Window>;

bool PadsToSame(Builder& b) { return b.String("auto_pad").starts_with("SAME"); }
bool HasDilations(Builder& b) { return !AllEqual(b.IntList("dilations"), 1); }

// With SAME the windows fit exactly, so ceil mode changes nothing.
bool RoundsUp(Builder& b) { return b.Int("ceil_mode") && !PadsToSame(b); }

void FindOverhang(Window& window, std::optional<int64_t> length) {
  const int64_t span = window.span();
  if (!length) {
    // One short of a stride reaches the last window, and a pad shorter than the window keeps it from starting there.
    window.overhang = std::max<int64_t>(std::min(window.stride - 1, span - 1 - window.after), 0);
    window.drops_last = window.after + window.stride > span;
    return;
  }
  const int64_t room = *length + window.before + window.after - span;
  int64_t last_start = (room + window.stride - 1) / window.stride * window.stride;
  window.drops_last = last_start >= *length + window.before;
  if (window.drops_last) last_start -= window.stride;
  window.overhang = std::max<int64_t>(last_start - room, 0);
}

absl::StatusOr<Windows> WindowsOf(Builder& b) {
  const Ints kernel = b.IntList("kernel_shape");
  const size_t count = kernel.size();
  const Ints strides = b.IntList("strides", Ints(count, 1)), dilations = b.IntList("dilations", Ints(count, 1));
  const Ints pads = b.String("auto_pad") == "NOTSET" ? b.IntList("pads", Ints(2 * count)) : Ints(2 * count);
  if (PadsToSame(b) && HasDilations(b))
    return Refuse("the standard and onnxruntime disagree on SAME padding with dilations", "give explicit pads");
  Windows windows;
  for (size_t i = 0; i < count; ++i) {
    Window window = {kernel[i], strides.at(i), dilations.at(i), pads.at(i), pads.at(count + i)};
    const auto [least, most] =
        std::minmax({window.kernel, window.stride, window.dilation, window.before | 1, window.after | 1});
    if (least < 1 || most > INT32_MAX) return Malformed("its window is out of range");
    const auto axis = static_cast<int64_t>(i + 2);
    if (PadsToSame(b)) {
      ASSIGN_OR_RETURN(const int64_t length, window.stride == 1 ? 1 : b.NeedLength(b.in(0), axis));
      const int64_t total = std::max<int64_t>(window.kernel - (length - 1) % window.stride - 1, 0);
      window.before = b.String("auto_pad") == "SAME_UPPER" ? total / 2 : total - total / 2;
      window.after = total - window.before;
    }
    if (RoundsUp(b)) FindOverhang(window, b.LengthOf(b.in(0), axis));
    windows.push_back(window);
  }
  return windows;
}

enum Pads : uint8_t { kDeclared = 1, kOverhang = 2, kAll = 3 };

// `leading` axes come before the spatial ones.
Ints PadsOf(const Windows& windows, Pads which, size_t leading = 0) {
  Ints pads(2 * (leading + windows.size()));
  for (size_t i = 0; i < windows.size(); ++i) {
    if (which & kDeclared) pads[leading + i] = windows[i].before;
    pads[pads.size() / 2 + leading + i] =
        (which & kDeclared ? windows[i].after : 0) + (which & kOverhang ? windows[i].overhang : 0);
  }
  return pads;
}

void SetFloorMode(Builder& b, const Ints& pads) {
  if (RoundsUp(b)) b.host().InferredShapesChange();
  b.Drop("ceil_mode");
  b.Drop("auto_pad");
  b.Set("pads", pads);
}

// Pads with what the pool ignores.
absl::StatusOr<Value*> PadInput(Builder& b, const Ints& pads) {
  if (b.op() != "MaxPool" || AllEqual(pads, 0)) return Pad(b, b.in(0), pads);
  if (b.Used(1)) return Refuse("the rewrite pads the input, which would shift the indices that are in use");
  if (!ir::IsInteger(b.TypeOf(b.in(0)))) return Pad(b, b.in(0), pads, -std::numeric_limits<double>::infinity());
  return b.Op("Pad", {b.in(0), b.Int64s(pads), Extreme(b, b.TypeOf(b.in(0)))});
}

// From opset 19 an average that counts the pads does not count the overhang. Before, onnxruntime counts both.
bool CountsOnlyDeclaredPads(Builder& b) { return b.Int("count_include_pad") && b.version().since >= 19; }

// Padded by a node of its own, the pads count as input.
absl::Status PadFirst(Builder& b, const Windows& windows, Pads first, Pads rest) {
  ASSIGN_OR_RETURN(Value * padded, PadInput(b, PadsOf(windows, first, 2)));
  b.SetInput(0, padded);
  b.Drop("count_include_pad");
  SetFloorMode(b, PadsOf(windows, rest));
  return absl::OkStatus();
}

Value* SumWindows(Builder& b, Value* x, int64_t channels, const Ints& pads) {
  const Ints kernel = b.IntList("kernel_shape"), ones(kernel.size(), 1);
  Ints shape = {channels, 1};
  shape.insert(shape.end(), kernel.begin(), kernel.end());
  return b.Op("Conv", {x, Filled(b, b.Int64s(shape), b.TypeOf(x), 1)},
              {{"dilations", b.IntList("dilations")},
               {"group", channels},
               {"kernel_shape", kernel},
               {"pads", pads},
               {"strides", b.IntList("strides", ones)}});
}

absl::Status PoolByConvolution(Builder& b, const Windows& windows) {
  ASSIGN_OR_RETURN(const DataType type, b.NeedType(b.in(0)));
  ASSIGN_OR_RETURN(const int64_t channels, b.NeedLength(b.in(0), 1));
  if (RoundsUp(b)) b.host().InferredShapesChange();
  Value* x = Widen(b, b.in(0));
  const Ints pads = PadsOf(windows, kAll);
  if (b.op() == "LpPool") {
    const auto p = static_cast<double>(b.Int("p"));
    Value* sum = SumWindows(b, b.Op("Pow", {b.Op("Abs", {x}), Like(b, x, p)}), channels, pads);
    return b.Replace(Cast(b, b.Op("Pow", {sum, Like(b, x, 1 / p)}), type));
  }
  const Ints uncounted = CountsOnlyDeclaredPads(b) ? PadsOf(windows, kOverhang) : pads;
  Value* count = Like(b, x, static_cast<double>(Product(b.IntList("kernel_shape"))));
  if (!AllEqual(uncounted, 0)) {
    Value* lengths = ShapeOf(b, x, 2, kToEnd);
    Ints counted;
    for (const Window& window : windows) counted.push_back(window.before + window.after);
    if (CountsOnlyDeclaredPads(b)) lengths = Add(b, lengths, b.Int64s(counted));
    count = SumWindows(b, Filled(b, Concat(b, {b.Int64s({1, 1}), lengths}), b.TypeOf(x), 1), 1, uncounted);
  }
  return b.Replace(Cast(b, Div(b, SumWindows(b, x, channels, pads), count), type));
}

absl::Status ToFloorMode(Builder& b) {
  if (!RoundsUp(b)) {
    b.Drop("ceil_mode");
    return absl::OkStatus();
  }
  ASSIGN_OR_RETURN(const Windows windows, WindowsOf(b));
  if (CountsOnlyDeclaredPads(b) && !AllEqual(PadsOf(windows, kOverhang), 0) && !HasDilations(b))
    return PadFirst(b, windows, kDeclared, kOverhang);
  // onnxruntime wants pads shorter than the kernel, however dilated.
  const bool long_pads = std::ranges::any_of(windows, [](const Window& w) { return w.after + w.overhang >= w.kernel; });
  if (b.op() == "AveragePool" && HasDilations(b) && (long_pads || CountsOnlyDeclaredPads(b)))
    return PoolByConvolution(b, windows);
  if (long_pads && b.op() != "AveragePool") return PadFirst(b, windows, kOverhang, kDeclared);
  SetFloorMode(b, PadsOf(windows, kAll));
  return absl::OkStatus();
}

absl::Status KeepDivisor(Builder& b) {
  if (!RoundsUp(b) || !b.Int("count_include_pad")) return absl::OkStatus();
  ASSIGN_OR_RETURN(const Windows windows, WindowsOf(b));
  return AllEqual(PadsOf(windows, kOverhang), 0) ? absl::OkStatus() : ToFloorMode(b);
}

absl::Status UndilateSum(Builder& b) {
  if (HasDilations(b)) {
    ASSIGN_OR_RETURN(const Windows windows, WindowsOf(b));
    return PoolByConvolution(b, windows);
  }
  b.Drop("dilations");
  return b.op() == "LpPool" ? ToFloorMode(b) : KeepDivisor(b);
}

// Along each dilated axis, the maximum of shifted slices. A pool of width 1 is left to take the strides.
absl::Status UndilateMax(Builder& b) {
  if (!HasDilations(b)) {
    b.Drop("dilations");
    return ToFloorMode(b);
  }
  if (b.Used(1)) return Refuse("it has dilations, and its indices are in use");
  ASSIGN_OR_RETURN(const Windows windows, WindowsOf(b));
  ASSIGN_OR_RETURN(Value * x, PadInput(b, PadsOf(windows, kAll, 2)));
  Ints kernel;
  for (const Window& window : windows) {
    kernel.push_back(window.dilation == 1 ? window.kernel : 1);
    if (kernel.back() == window.kernel) continue;
    if (window.kernel > kMaxRank) return Refuse("its dilated kernel is too large to write out");
    Values taps;
    for (int64_t start = 0; start < window.span(); start += window.dilation) {
      const int64_t end = start + 1 - window.span();
      taps.push_back(Slice(b, x, std::ssize(kernel) + 1, start, end == 0 ? kToEnd : end));
    }
    // They have one shape, which opsets below 8 need to know.
    x = b.OpAt(7, "Max", taps);
  }
  b.SetInput(0, x);
  b.Set("kernel_shape", kernel);
  b.Drop("dilations");
  SetFloorMode(b, Ints(2 * windows.size()));
  return absl::OkStatus();
}

absl::Status CountPadsAsInput(Builder& b) {
  if (!b.Int("count_include_pad")) return absl::OkStatus();
  ASSIGN_OR_RETURN(const Windows windows, WindowsOf(b));
  return PadFirst(b, windows, kDeclared, kOverhang);
}

absl::Status ExpectFewerWindows(Builder& b) {
  if (b.node().FindAttribute("ceil_mode")) b.host().InferredShapesChange();
  return absl::OkStatus();
}

absl::Status AvoidWindowInPadding(Builder& b) {
  if (!RoundsUp(b)) return absl::OkStatus();
  ASSIGN_OR_RETURN(const Windows windows, WindowsOf(b));
  return std::ranges::any_of(windows, &Window::drops_last) ? ToFloorMode(b) : absl::OkStatus();
}

absl::Status DropStorageOrder(Builder& b) {
  b.Drop("storage_order");
  return absl::OkStatus();
}

absl::Status NormToInteger(Builder& b) {
  const float p = b.Float("p");
  if (p != std::floor(p) || std::abs(p) > 0x1p30) return Refuse("from opset 2 its norm must be a whole number");
  if (b.op() == "LpPool" && !b.Has("kernel_shape")) return Malformed("attribute 'kernel_shape' is missing");
  if (b.Has("p")) b.Set("p", static_cast<int64_t>(p));
  return absl::OkStatus();
}

absl::Status NormToFloat(Builder& b) {
  if (b.Has("p")) b.Set("p", static_cast<double>(b.Int("p")));
  return absl::OkStatus();
}

constexpr std::string_view kConvolves = "Down with dilations: a known channel count, and no SAME padding";

constexpr Rule kRules[] = {
    {.ops = "AveragePool",
     .since = 7,
     .down = CountPadsAsInput,
     .change = "`count_include_pad` appears",
     .conditions = "Down with strided SAME padding: fixed lengths"},
    {.ops = "AveragePool", .since = 10, .down = ToFloorMode, .change = "`ceil_mode` appears"},
    {.ops = "AveragePool",
     .since = 19,
     .up = KeepDivisor,
     .down = UndilateSum,
     .change = "`dilations` appears; onnxruntime stops counting a window's overhang",
     .conditions = kConvolves},
    {.ops = "AveragePool LpPool MaxPool",
     .since = 22,
     .up = ExpectFewerWindows,
     .down = AvoidWindowInPadding,
     .change = "bfloat16; `ceil_mode` drops a window that starts in the end padding",
     .conditions = "Up: onnxruntime always dropped it, so declared shapes that count it are corrected"},
    {.ops = "GlobalLpPool LpPool",
     .since = 2,
     .up = NormToInteger,
     .down = NormToFloat,
     .change = "`p` is an integer",
     .conditions = "Up: a whole number"},
    {.ops = "LpPool",
     .since = 18,
     .down = UndilateSum,
     .change = "`ceil_mode` and `dilations` appear",
     .conditions = kConvolves},
    {.ops = "MaxPool",
     .since = 8,
     .down = DropStorageOrder,
     .change = "The indices and `storage_order` appear",
     .conditions = "Down: the indices are unused"},
    {.ops = "MaxPool",
     .since = 10,
     .down = UndilateMax,
     .change = "`ceil_mode` and `dilations` appear",
     .conditions = "Down with dilations: the indices are unused, and no SAME padding"},
};

}  // namespace

Rules PoolingRules() { return kRules; }

}  // namespace opshift
