#include "tools/verify/generated_inputs.h"

#include <algorithm>
#include <cmath>
#include <random>
#include <set>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "ir/status_macros.h"
#include "tools/verify/graph_facts.h"

namespace opshift::verify {
namespace {

constexpr int kItems = 3;  // In a sequence or a map.
constexpr int64_t kLargestIndex = 100;

// Numbers are drawn from [low, high), and rounded down for integer types.
struct Range {
  double low;
  double high;
};

bool Mentions(std::string_view name, std::string_view word) { return absl::StrContainsIgnoreCase(name, word); }

class Generator {
 public:
  Generator(const onnx::GraphProto& graph, std::map<std::string, int64_t> dims, const DefaultSizes& defaults)
      : sizes_(std::move(dims)), defaults_(defaults) {
    absl::flat_hash_map<std::string_view, int64_t> rows;
    for (const auto& tensor : graph.initializer()) {
      if (tensor.dims_size() > 0) rows[tensor.name()] = tensor.dims(0);
    }
    for (const auto& node : graph.node()) {
      if (node.input_size() < 2) continue;
      if (node.op_type() == "Div" || node.op_type() == "Mod") divisors_.insert(node.input(1));
      if (node.op_type() == "Gather" && rows.contains(node.input(0))) {
        const bool takes_rows = std::ranges::all_of(node.attribute(), [](const auto& axis) { return axis.i() == 0; });
        int64_t& limit = index_limits_.try_emplace(node.input(1), kLargestIndex).first->second;
        limit = std::min(limit, takes_rows ? rows[node.input(0)] : 1);
      }
    }
  }

  // Generated inputs must agree with the given ones where they share a dimension.
  void LearnSizes(const onnx::TensorShapeProto& declared, const std::vector<int64_t>& actual) {
    for (int axis = 0; axis < std::min<int>(declared.dim_size(), actual.size()); ++axis) {
      if (declared.dim(axis).has_dim_param()) sizes_.emplace(declared.dim(axis).dim_param(), actual[axis]);
    }
  }

  absl::StatusOr<Data> Generate(const std::string& name, const onnx::TypeProto& type) {
    if (type.has_tensor_type()) return Tensor(name, type.tensor_type().elem_type(), Shape(type.tensor_type()));
    if (type.has_optional_type()) return Generate(name, type.optional_type().elem_type());
    Data data;
    if (type.has_sequence_type()) {
      data.kind = Data::Kind::kSequence;
      for (int i = 0; i < kItems; ++i) {
        ASSIGN_OR_RETURN(data.items.emplace_back(), Generate(name, type.sequence_type().elem_type()));
      }
    } else if (type.has_map_type()) {
      data.kind = Data::Kind::kMap;
      ASSIGN_OR_RETURN(data.items.emplace_back(), Keys(type.map_type().key_type()));
      ASSIGN_OR_RETURN(data.items.emplace_back(),
                       Tensor(name, type.map_type().value_type().tensor_type().elem_type(), {kItems}));
    } else {
      return absl::InvalidArgumentError("it is sparse, opaque or without a type");
    }
    return data;
  }

 private:
  std::vector<int64_t> Shape(const onnx::TypeProto::Tensor& type) {
    if (!type.has_shape()) return {defaults_.batch, defaults_.other};
    std::vector<int64_t> shape;
    for (const auto& dim : type.shape().dim()) {
      const int64_t usual = shape.empty() ? defaults_.batch : defaults_.other;
      shape.push_back(dim.has_dim_value() && dim.dim_value() >= 0 ? dim.dim_value() : Size(dim.dim_param(), usual));
    }
    return shape;
  }

  // Exporters name a dimension after how it follows from others, such as "past + length" or "2*half".
  int64_t Size(const std::string& symbol, int64_t usual) {
    if (const auto known = sizes_.find(symbol); known != sizes_.end()) return known->second;
    if (symbol.empty()) return usual;
    if (int32_t number = 0; absl::SimpleAtoi(symbol, &number) && number >= 0) return number;
    for (const char operation : {'+', '*'}) {
      const size_t at = symbol.find(operation);
      if (at == std::string::npos) continue;
      const auto operand = [&](std::string_view text) {
        return std::min<int64_t>(Size(std::string(absl::StripAsciiWhitespace(text)), defaults_.other), INT32_MAX);
      };
      const int64_t left = operand(symbol.substr(0, at)), right = operand(symbol.substr(at + 1));
      return operation == '+' ? left + right : left * right;
    }
    if (Mentions(symbol, "batch")) usual = defaults_.batch;
    if (Mentions(symbol, "past")) usual = defaults_.past;
    if (Mentions(symbol, "total")) usual = defaults_.past + defaults_.other;
    return sizes_[symbol] = usual;
  }

  Range RangeFor(const std::string& name, ir::DataType type, const std::vector<int64_t>& shape) const {
    if (Mentions(name, "mask")) return {1, 1};
    if (type == ir::kBool) return {0, 2};
    // A few loose numbers are mostly scales, rates or counts.
    const bool is_setting = shape.empty() || (shape.size() == 1 && shape[0] <= 4);
    if (!ir::IsInteger(type)) return is_setting || divisors_.contains(name) ? Range{0.5, 1.5} : Range{-1, 1};
    if (const auto limit = index_limits_.find(name); limit != index_limits_.end())
      return {0, static_cast<double>(limit->second)};
    if (divisors_.contains(name) || shape.empty()) return {1, 1};
    if (Mentions(name, "len")) return {static_cast<double>(defaults_.other), static_cast<double>(defaults_.other)};
    return {0, ir::Info(type).bits == 8 ? static_cast<double>(kLargestIndex) : 2};
  }

  absl::StatusOr<Data> Tensor(const std::string& name, int32_t type, std::vector<int64_t> shape) {
    ASSIGN_OR_RETURN(Data data, NewTensor(static_cast<ir::DataType>(type), std::move(shape)));
    // Digits pass for words, and survive a cast to numbers too.
    for (std::string& text : data.strings) text = absl::StrCat(random_() % 10);
    if (data.type == ir::kString) return data;
    const Range range = RangeFor(name, data.type, data.shape);
    for (int64_t i = 0, count = NumberCount(data); i < count; ++i) {
      SetNumber(data, i, range.low + (range.high - range.low) * std::ldexp(random_(), -32));
    }
    return data;
  }

  static absl::StatusOr<Data> Keys(int32_t type) {
    ASSIGN_OR_RETURN(Data keys, NewTensor(static_cast<ir::DataType>(type), {kItems}));
    for (int i = 0; i < kItems; ++i) {
      if (type == ir::kString) {
        keys.strings[i] = absl::StrCat(i);
      } else {
        SetNumber(keys, i, i);
      }
    }
    return keys;
  }

  std::map<std::string, int64_t> sizes_;
  const DefaultSizes defaults_;
  absl::flat_hash_map<std::string_view, int64_t> index_limits_;  // Of the values that index a table.
  std::set<std::string_view> divisors_;
  std::mt19937 random_;  // The standard fixes its default seed and its sequence.
};

void CollectSymbols(const onnx::TypeProto& type, std::set<std::string>& symbols) {
  if (type.has_sequence_type()) CollectSymbols(type.sequence_type().elem_type(), symbols);
  if (type.has_optional_type()) CollectSymbols(type.optional_type().elem_type(), symbols);
  for (const auto& dim : type.tensor_type().shape().dim()) {
    if (dim.dim_param().empty()) continue;
    symbols.insert(dim.dim_param());
    for (const std::string_view part : absl::StrSplit(dim.dim_param(), absl::ByAnyChar("+*"))) {
      symbols.emplace(absl::StripAsciiWhitespace(part));
    }
  }
}

// A mistyped name would otherwise test another size than the user thinks.
absl::Status CheckSymbols(const onnx::GraphProto& graph, const std::map<std::string, int64_t>& dims) {
  std::set<std::string> symbols;
  for (const auto& input : graph.input()) CollectSymbols(input.type(), symbols);
  for (const auto& [symbol, size] : dims) {
    if (size < 0) return absl::OutOfRangeError(absl::StrCat("the dimension '", symbol, "' cannot be negative"));
    if (symbols.contains(symbol)) continue;
    return absl::OutOfRangeError(absl::StrCat("no input has a dimension '", symbol, "'; the symbolic ones are: ",
                                              symbols.empty() ? "none" : absl::StrJoin(symbols, ", ")));
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<NamedData> CompleteInputs(const onnx::GraphProto& graph, NamedData given,
                                         const std::map<std::string, int64_t>& dims, const DefaultSizes& defaults) {
  RETURN_IF_ERROR(CheckSymbols(graph, dims));
  Generator generator(graph, dims, defaults);
  for (const auto& input : graph.input()) {
    if (given.contains(input.name()))
      generator.LearnSizes(input.type().tensor_type().shape(), given[input.name()].shape);
  }
  for (const auto* input : RequiredInputs(graph)) {
    if (given.contains(input->name())) continue;
    absl::StatusOr<Data> data = generator.Generate(input->name(), input->type());
    if (!data.ok()) {
      return absl::UnavailableError(absl::StrCat("could not run: no value can be made for the input '", input->name(),
                                                 "': ", data.status().message()));
    }
    given[input->name()] = *std::move(data);
  }
  return given;
}

NamedData MoveByOneRoundingStep(NamedData inputs) {
  for (auto& [name, data] : inputs) {
    const int width = ir::Info(data.type).bits / 8;
    if (!ir::IsFloating(data.type) || width < 2) continue;
    for (int64_t i = 0, count = NumberCount(data); i < count; ++i) {
      if (const double number = NumberAt(data, i); std::isfinite(number) && number != 0) data.bytes[i * width] ^= 1;
    }
  }
  return inputs;
}

}  // namespace opshift::verify
