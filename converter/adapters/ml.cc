// The operators of ai.onnx.ml.
#include <algorithm>
#include <cmath>

#include "absl/strings/str_cat.h"
#include "converter/adapters/families.h"

namespace opshift {
namespace {

using Label = std::variant<int64_t, double, std::string>;

struct Column {
  DataType type = ir::kUndefined;
  std::vector<Label> labels;
};

// What a LabelEncoder looks up.
struct Mapping {
  Column keys, values;
  Label fallback;
};

absl::Status Unreadable(std::string_view name) {
  return Refuse(absl::StrCat("the numbers of '", name, "' cannot be read"), "convert the model as a file");
}

template <typename List>
Column ColumnOf(DataType type, const List& list) {
  return {type, {list.begin(), list.end()}};
}

template <typename T, typename Item = T>
std::vector<Item> ListOf(const Column& column) {
  std::vector<Item> list;
  list.reserve(column.labels.size());
  for (const Label& label : column.labels) list.push_back(static_cast<Item>(std::get<T>(label)));
  return list;
}

Column Places(const Column& column) { return ColumnOf(ir::kInt64, Sequence(0, std::ssize(column.labels))); }

bool IsNan(const Label& label) { return std::holds_alternative<double>(label) && std::isnan(std::get<double>(label)); }

absl::StatusOr<Column> ReadColumn(Builder& b, const std::string& name) {
  if (const ir::Attribute* attribute = b.Attribute(name + "_tensor"); attribute && attribute->tensor()) {
    const ir::Tensor& tensor = *attribute->tensor();
    if (tensor.type() == ir::kString) return ColumnOf(ir::kString, tensor.proto().string_data());
    const std::optional<Literal> literal = b.analysis().Read(tensor, INT64_MAX);
    if (!literal) return Unreadable(attribute->name());
    return ir::IsFloating(tensor.type()) ? ColumnOf(tensor.type(), literal->numbers())
                                         : ColumnOf(tensor.type(), literal->ints());
  }
  if (b.Has(name + "_strings")) return ColumnOf(ir::kString, b.StringList(name + "_strings"));
  if (b.Has(name + "_int64s")) return ColumnOf(ir::kInt64, b.IntList(name + "_int64s"));
  if (b.Has(name + "_floats")) return ColumnOf(ir::kFloat, b.FloatList(name + "_floats"));
  return Column();
}

absl::StatusOr<Mapping> ReadMapping(Builder& b) {
  Mapping mapping;
  ASSIGN_OR_RETURN(mapping.keys, ReadColumn(b, "keys"));
  ASSIGN_OR_RETURN(mapping.values, ReadColumn(b, "values"));
  ASSIGN_OR_RETURN(const Column fallback, ReadColumn(b, "default"));
  const DataType type = mapping.values.type;
  if (mapping.keys.type == ir::kUndefined || type == ir::kUndefined ||
      mapping.keys.labels.size() != mapping.values.labels.size()) {
    return Malformed("it needs as many keys as values");
  }
  if (fallback.type != ir::kUndefined) {
    if (fallback.type != type || fallback.labels.size() != 1) return Malformed("its default is not one of its values");
    mapping.fallback = fallback.labels[0];
  } else if (type == ir::kString) {
    mapping.fallback = b.String("default_string");
  } else if (ir::IsFloating(type)) {
    mapping.fallback = type == ir::kFloat ? b.Float("default_float") : -0.0;
  } else {
    mapping.fallback = type == ir::kInt64 ? b.Int("default_int64") : -1;
  }
  return mapping;
}

// Leaves keys that every version and runtime reads alike: no NaN, and of equal ones the first, as in onnxruntime.
// Returns whether anything changed.
bool Simplify(Mapping& mapping) {
  absl::flat_hash_set<Label> seen;
  std::vector<Label> keys, values;
  for (size_t i = 0; i < mapping.keys.labels.size(); ++i) {
    if (IsNan(mapping.keys.labels[i]) || !seen.insert(mapping.keys.labels[i]).second) continue;
    keys.push_back(mapping.keys.labels[i]);
    values.push_back(mapping.values.labels[i]);
  }
  if (!keys.empty() && keys.size() == mapping.keys.labels.size()) return false;
  if (keys.empty()) {  // An empty list counts as absent.
    const DataType type = mapping.keys.type;
    keys = {type == ir::kString ? Label("") : ir::IsFloating(type) ? Label(0.0) : Label(int64_t{0})};
    values = {mapping.fallback};
  }
  mapping.keys.labels = std::move(keys);
  mapping.values.labels = std::move(values);
  return true;
}

// A LabelEncoder with lists, which hold strings, floats and int64s.
Value* Encode(Builder& b, int opset, Value* x, const Mapping& mapping) {
  const Column &keys = mapping.keys, &values = mapping.values;
  std::vector<Attr> attributes;
  if (keys.type == ir::kString) attributes.emplace_back("keys_strings", ListOf<std::string>(keys));
  if (keys.type == ir::kFloat) attributes.emplace_back("keys_floats", ListOf<double, float>(keys));
  if (ir::IsInteger(keys.type)) attributes.emplace_back("keys_int64s", ListOf<int64_t>(keys));
  if (values.type == ir::kString) {
    attributes.emplace_back("values_strings", ListOf<std::string>(values));
    attributes.emplace_back("default_string", std::get<std::string>(mapping.fallback));
  } else if (values.type == ir::kFloat) {
    attributes.emplace_back("values_floats", ListOf<double, float>(values));
    attributes.emplace_back("default_float", std::get<double>(mapping.fallback));
  } else {
    attributes.emplace_back("values_int64s", ListOf<int64_t>(values));
    attributes.emplace_back("default_int64", std::get<int64_t>(mapping.fallback));
  }
  return b.Emit(kMlDomain, opset, "LabelEncoder", {x}, attributes, 1)[0];
}

// The place of each element among the keys, or the number of keys.
Value* FindPlaces(Builder& b, Value* x, const Column& keys) {
  return Encode(b, 2, x, {keys, Places(keys), std::ssize(keys.labels)});
}

// The value at each place. The fallback follows the last.
Value* ValuesAt(Builder& b, Value* places, Column values, const Label& fallback) {
  if (values.type == ir::kString) return Encode(b, 2, places, {Places(values), values, fallback});
  values.labels.push_back(fallback);
  const Ints dims = {std::ssize(values.labels)};
  const Literal table = ir::IsFloating(values.type) ? Literal::OfNumbers(values.type, dims, ListOf<double>(values))
                                                    : Literal::OfInts(values.type, dims, ListOf<int64_t>(values));
  return Gather(b, b.Const(table), places);
}

absl::Status ClassesToMapping(Builder& b) {
  bool from_strings = b.Has("default_int64");
  if (b.TypeOf(b.in(0)) != ir::kUndefined || from_strings == b.Has("default_string")) {
    ASSIGN_OR_RETURN(const DataType type, b.NeedType(b.in(0)));
    from_strings = type == ir::kString;
  }
  const Column classes = ColumnOf(ir::kString, b.StringList("classes_strings"));
  Mapping mapping = {Places(classes), classes, b.String("default_string")};
  if (from_strings) {
    // Here onnxruntime finds the last of two equal classes.
    mapping = {classes, Places(classes), b.Int("default_int64")};
    std::ranges::reverse(mapping.keys.labels);
    std::ranges::reverse(mapping.values.labels);
    Simplify(mapping);
    std::ranges::reverse(mapping.keys.labels);
    std::ranges::reverse(mapping.values.labels);
  }
  Simplify(mapping);
  return b.Replace(Encode(b, 2, b.in(0), mapping));
}

absl::Status MappingToClasses(Builder& b) {
  ASSIGN_OR_RETURN(Mapping mapping, ReadMapping(b));
  Simplify(mapping);
  const Column &keys = mapping.keys, &values = mapping.values;
  if (keys.type == ir::kFloat)
    return Refuse("its keys are floats, and ai.onnx.ml 1 looks up only strings and integers");
  if (keys.type == ir::kInt64 && values.type != ir::kString) {
    // Integers can be looked up only as strings, so they pass through their places in decimal.
    Column decimals = {ir::kString};
    for (size_t place = 0; place < keys.labels.size(); ++place) decimals.labels.emplace_back(absl::StrCat(place));
    return b.Replace(Encode(b, 2, Encode(b, 2, b.in(0), {keys, decimals, ""}), {decimals, values, mapping.fallback}));
  }
  if (keys.type == ir::kString && values.type != ir::kInt64)
    return b.Replace(ValuesAt(b, FindPlaces(b, b.in(0), keys), values, mapping.fallback));

  const bool from_strings = keys.type == ir::kString;
  const Column &strings = from_strings ? keys : values, &integers = from_strings ? values : keys;
  const Attr fallback = from_strings ? Attr("default_int64", std::get<int64_t>(mapping.fallback))
                                     : Attr("default_string", std::get<std::string>(mapping.fallback));
  if (integers.labels == Places(integers).labels) {
    const Attr attributes[] = {{"classes_strings", ListOf<std::string>(strings)}, fallback};
    return b.Replace(b.Emit(kMlDomain, 1, "LabelEncoder", {b.in(0)}, attributes, 1));
  }
  const Attr attributes[] = {
      {"cats_strings", ListOf<std::string>(strings)}, {"cats_int64s", ListOf<int64_t>(integers)}, fallback};
  return b.Replace(b.Emit(kMlDomain, 1, "CategoryMapper", {b.in(0)}, attributes, 1));
}

absl::Status SettleKeys(Builder& b) {
  ASSIGN_OR_RETURN(Mapping mapping, ReadMapping(b));
  return Simplify(mapping) ? b.Replace(Encode(b, 4, b.in(0), mapping)) : absl::OkStatus();
}

absl::Status TensorsToLists(Builder& b) {
  ASSIGN_OR_RETURN(Mapping mapping, ReadMapping(b));
  if (mapping.keys.type == ir::kDouble) return Refuse("its keys are doubles, and older versions look up only floats");
  const auto nan_key = std::ranges::find_if(mapping.keys.labels, IsNan);
  std::optional<Label> nan_value;
  if (nan_key != mapping.keys.labels.end()) nan_value = mapping.values.labels[nan_key - mapping.keys.labels.begin()];
  if (!Simplify(mapping) && !b.Has("keys_tensor") && !b.Has("values_tensor") && !b.Has("default_tensor"))
    return absl::OkStatus();

  Value* x = ir::IsInteger(mapping.keys.type) ? Cast(b, b.in(0), ir::kInt64) : b.in(0);
  if (!nan_value && mapping.values.type != ir::kDouble) {
    Value* y = Encode(b, 2, x, mapping);
    return b.Replace(ir::IsInteger(mapping.values.type) ? Cast(b, y, mapping.values.type) : y);
  }
  Value* places = FindPlaces(b, x, mapping.keys);
  if (nan_value) {
    places = Where(b, b.Op("IsNaN", {x}), b.Int64(std::ssize(mapping.keys.labels) + 1), places);
    mapping.values.labels.insert(mapping.values.labels.end(), {mapping.fallback, *nan_value});
  }
  return b.Replace(ValuesAt(b, places, mapping.values, mapping.fallback));
}

absl::Status TreeTensorsToLists(Builder& b) {
  for (const std::string name : {"base_values", "class_weights", "nodes_hitrates", "nodes_values", "target_weights"}) {
    const std::string tensor_name = name + "_as_tensor";
    const ir::Attribute* attribute = b.Attribute(tensor_name);
    if (!attribute || !attribute->tensor()) continue;
    const std::optional<Literal> literal = b.analysis().Read(*attribute->tensor(), INT64_MAX);
    if (!literal) return Unreadable(tensor_name);
    Attr::Floats list;
    for (const double value : literal->numbers()) {
      list.push_back(static_cast<float>(RoundTo(ir::kFloat, value)));
      // Hit rates are a hint, and no result depends on them.
      if (list.back() != value && !std::isnan(value) && name != "nodes_hitrates")
        return Refuse(absl::StrCat("'", tensor_name, "' has doubles that a float cannot hold"));
    }
    b.Drop(tensor_name);
    if (!list.empty()) b.Set(name, list);
  }
  return absl::OkStatus();
}

constexpr Rule kRules[] = {
    {.ops = "LabelEncoder",
     .since = 2,
     .up = ClassesToMapping,
     .down = MappingToClasses,
     .change = "`classes_strings` gives way to lists of keys and values",
     .conditions = "Down: no float keys. Other maps than to or from 0, 1, 2, ... become CategoryMapper",
     .domain = kMlDomain},
    {.ops = "LabelEncoder",
     .since = 4,
     .up = SettleKeys,
     .down = TensorsToLists,
     .change = "Keys and values may be tensors. A NaN key matches every NaN, and the last of equal keys wins",
     .conditions = "Down: no double keys",
     .domain = kMlDomain},
    {.ops = "TreeEnsembleClassifier TreeEnsembleRegressor",
     .since = 3,
     .down = TreeTensorsToLists,
     .change = "Thresholds, weights and base values may be tensors of doubles",
     .conditions = "Down: each must be exact as a float",
     .domain = kMlDomain},
    {.ops = "TreeEnsembleClassifier TreeEnsembleRegressor",
     .since = 5,
     .change = "Deprecated for TreeEnsemble",
     .domain = kMlDomain},
};

}  // namespace

Rules MlRules() { return kRules; }

}  // namespace opshift
