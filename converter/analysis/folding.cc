#include "converter/analysis/folding.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "converter/analysis/element_math.h"

namespace opshift {
namespace {

using Elements = std::optional<std::vector<Element>>;

struct Folding {
  // Null for an input of unknown shape. One of unknown contents is filled with kAnything.
  const Literal* Input(size_t index) {
    const Facts& facts = analysis.Of(node.input(index));
    if (!IsSmall(facts)) return nullptr;
    if (const Literal* literal = analysis.Evaluate(node.input(index))) return literal;
    return &unknown.emplace_back(facts.type, *facts.static_shape(),
                                 std::vector(*facts.element_count(), Element{.symbol = Element::kAnything}));
  }

  int64_t Int(std::string_view name, int64_t fallback) const {
    const ir::Attribute* attribute = analysis.AttributeOf(node, name);
    return attribute ? attribute->proto.i() : fallback;
  }

  // A list that is an attribute in old versions and an input in new ones. Empty if it is neither.
  std::optional<Ints> List(std::string_view name, size_t input) {
    if (const ir::Attribute* a = analysis.AttributeOf(node, name))
      return Ints(a->proto.ints().begin(), a->proto.ints().end());
    if (!node.input(input)) return Ints();
    const Literal* literal = Input(input);
    return literal && literal->complete() ? std::optional(literal->ints()) : std::nullopt;
  }

  // Calls `element` with each position of the output.
  template <typename Function>
  Elements Generate(Function element) const {
    std::vector<Element> elements;
    Ints position(dims.size());
    for (int64_t n = *ir::ElementCount(dims); n > 0; --n) {
      elements.push_back(element(position));
      for (size_t axis = dims.size(); axis-- > 0 && ++position[axis] == dims[axis];) position[axis] = 0;
    }
    return elements;
  }

  const ir::Node& node;
  Analysis& analysis;
  ir::DataType type;
  Ints dims;
  std::deque<Literal> unknown;
};

// With numpy's broadcasting unless `exact`. Throws if the position is outside, as it is in a malformed model.
const Element& At(const Literal& literal, const Ints& position, bool exact = true) {
  int64_t offset = 0;
  for (size_t axis = 0; axis < literal.dims.size(); ++axis) {
    const int64_t length = literal.dims[axis];
    const int64_t index = !exact && length == 1 ? 0 : position.at(position.size() - literal.dims.size() + axis);
    if (index < 0 || index >= length) throw std::out_of_range("index");
    offset = offset * length + index;
  }
  return literal.elements.at(offset);
}

size_t Axis(int64_t axis, size_t rank) { return axis < 0 ? axis + rank : axis; }

Elements SameElements(Folding& f) { return f.Input(0) ? Elements(f.Input(0)->elements) : std::nullopt; }

Elements FoldShape(Folding& f) {
  const Facts& input = f.analysis.Of(f.node.input(0));
  if (!input.shape) return std::nullopt;
  const int64_t start = f.Int("start", 0), rank = *input.rank();
  return f.Generate([&](const Ints& p) {
    const Dim dim = input.shape->at(std::clamp<int64_t>(start < 0 ? start + rank : start, 0, rank) + p.at(0));
    return dim >= 0 ? Element{.i = dim} : Element{.symbol = dim};
  });
}

Elements FoldSize(Folding& f) {
  const std::optional<int64_t> count = f.analysis.Of(f.node.input(0)).element_count();
  return std::vector{count ? Element{.i = *count} : Element{.symbol = f.analysis.NewSymbol()}};
}

Elements FoldConstantOfShape(Folding& f) {
  Element fill;
  if (const ir::Attribute* value = f.analysis.AttributeOf(f.node, "value")) {
    const std::optional<Literal> literal = value->tensor() ? f.analysis.Read(*value->tensor()) : std::nullopt;
    if (!literal) return std::nullopt;
    fill = literal->elements.at(0);
  }
  return f.Generate([&](const Ints&) { return fill; });
}

Elements FoldExpand(Folding& f) {
  const Literal* data = f.Input(0);
  return data ? f.Generate([&](const Ints& p) { return At(*data, p, false); }) : std::nullopt;
}

Elements FoldTile(Folding& f) {
  const Literal* data = f.Input(0);
  if (!data) return std::nullopt;
  return f.Generate([&](Ints p) {
    for (size_t axis = 0; axis < p.size(); ++axis) p[axis] %= std::max<int64_t>(data->dims.at(axis), 1);
    return At(*data, p);
  });
}

Elements FoldTranspose(Folding& f) {
  const Literal* data = f.Input(0);
  const Ints perm = *f.List("perm", 1);
  if (!data) return std::nullopt;
  return f.Generate([&](const Ints& p) {
    Ints source(p.size());
    for (size_t axis = 0; axis < p.size(); ++axis)
      source.at(perm.empty() ? p.size() - 1 - axis : perm.at(axis)) = p[axis];
    return At(*data, source);
  });
}

Elements FoldConcat(Folding& f) {
  std::vector<const Literal*> parts;
  for (size_t i = 0; i < f.node.inputs().size(); ++i) {
    if (!parts.emplace_back(f.Input(i))) return std::nullopt;
  }
  const size_t axis = Axis(f.Int("axis", 1), f.dims.size());
  return f.Generate([&](Ints p) {
    size_t part = 0;
    while (p.at(axis) >= parts.at(part)->dims.at(axis)) p[axis] -= parts[part++]->dims[axis];
    return At(*parts[part], p);
  });
}

Elements FoldGather(Folding& f) {
  const Literal *data = f.Input(0), *indices = f.Input(1);
  if (!data || !indices || !indices->complete()) return std::nullopt;
  const size_t axis = Axis(f.Int("axis", 0), data->dims.size()), rank = indices->dims.size();
  if (axis >= data->dims.size() || axis + rank > f.dims.size()) return std::nullopt;
  return f.Generate([&](Ints p) {
    const int64_t index = At(*indices, Ints(p.begin() + axis, p.begin() + axis + rank)).i;
    p.insert(p.erase(p.begin() + axis, p.begin() + axis + rank), index < 0 ? index + data->dims[axis] : index);
    return At(*data, p);
  });
}

Elements FoldSlice(Folding& f) {
  const Literal* data = f.Input(0);
  const auto starts = f.List("starts", 1), axes = f.List("axes", 3), steps = f.List("steps", 4);
  if (!data || !starts || !axes || !steps) return std::nullopt;
  return f.Generate([&](Ints p) {
    for (size_t i = 0; i < starts->size(); ++i) {
      const size_t axis = axes->empty() ? i : Axis(axes->at(i), p.size());
      const int64_t length = data->dims.at(axis), start = (*starts)[i];
      const int64_t step = steps->empty() ? 1 : std::clamp(steps->at(i), -length, length);
      p.at(axis) = std::max<int64_t>(0, std::min(start < 0 ? start + length : start, length - 1)) + p.at(axis) * step;
    }
    return At(*data, p);
  });
}

Elements FoldRange(Folding& f) {
  const Literal *start = f.Input(0), *step = f.Input(2);
  if (!start || !step) return std::nullopt;
  Element next = start->elements.at(0);
  return f.Generate(
      [&](const Ints&) { return std::exchange(next, Combine("Add", f.type, next, step->elements.at(0))); });
}

Elements FoldCast(Folding& f) {
  const Literal* data = f.Input(0);
  return data ? f.Generate([&](const Ints& p) { return CastElement(At(*data, p), data->type, f.type); }) : std::nullopt;
}

Elements FoldUnary(Folding& f) {
  const Literal* data = f.Input(0);
  return data ? f.Generate([&](const Ints& p) { return Apply(f.node.op_type(), f.type, At(*data, p)); }) : std::nullopt;
}

Element CombineLengths(Folding& f, std::string_view op, ir::DataType type, const Element& a, const Element& b) {
  const Element result = Combine(op, type, a, b);
  return result.symbol == Element::kAnything && StaysALength(op, a, b) ? Element{.symbol = f.analysis.NewSymbol()}
                                                                       : result;
}

Elements FoldBinary(Folding& f) {
  if (f.node.FindAttribute("axis")) return std::nullopt;  // The broadcasting of opset 6.
  std::vector<const Literal*> operands;
  for (size_t i = 0; i < f.node.inputs().size(); ++i) {
    if (!operands.emplace_back(f.Input(i)) || operands[i]->type != operands[0]->type) return std::nullopt;
  }
  const std::string_view op = f.Int("fmod", 0) ? "Fmod" : std::string_view(f.node.op_type());
  return f.Generate([&](const Ints& p) {
    Element result = At(*operands.at(0), p, false);
    for (size_t i = 1; i < operands.size(); ++i) {
      result = CombineLengths(f, op, operands[0]->type, result, At(*operands[i], p, false));
    }
    return result;
  });
}

Elements FoldWhere(Folding& f) {
  const Literal *condition = f.Input(0), *yes = f.Input(1), *no = f.Input(2);
  if (!condition || !yes || !no) return std::nullopt;
  return f.Generate([&](const Ints& p) {
    const Element& choice = At(*condition, p, false);
    return choice.known() ? At(choice.i ? *yes : *no, p, false) : Element{.symbol = Element::kAnything};
  });
}

// Of integers, over all elements.
Elements FoldReduce(Folding& f) {
  const Literal* data = f.Input(0);
  if (!data || data->elements.empty() || ir::IsFloating(f.type) || ir::ElementCount(f.dims) != 1) return std::nullopt;
  const std::string_view name = std::string_view(f.node.op_type()).substr(std::string_view("Reduce").size());
  const std::string_view op = name == "Prod" ? "Mul" : name == "Sum" ? "Add" : name;
  return std::vector{std::accumulate(data->elements.begin() + 1, data->elements.end(), data->elements[0],
                                     [&](Element a, Element b) { return CombineLengths(f, op, f.type, a, b); })};
}

std::optional<Literal> Densify(const ir::SparseTensor& sparse, Analysis& analysis) {
  const std::optional<int64_t> count = ir::ElementCount(sparse.rest.dims());
  if (!sparse.values || !sparse.indices || !count || *count > Analysis::kReadLimit) return std::nullopt;
  const std::optional<Literal> values = analysis.Read(*sparse.values), indices = analysis.Read(*sparse.indices);
  if (!values || !indices) return std::nullopt;
  Literal dense = {values->type, {sparse.rest.dims().begin(), sparse.rest.dims().end()}, std::vector<Element>(*count)};
  // An index is either an offset or one coordinate for each axis.
  const size_t width = indices->dims.size() == 2 ? dense.dims.size() : 1;
  if (indices->elements.size() != values->elements.size() * width) return std::nullopt;
  for (size_t n = 0; n < values->elements.size(); ++n) {
    uint64_t offset = 0;
    for (size_t axis = 0; axis < width && axis < dense.dims.size(); ++axis) {
      offset = offset * dense.dims[axis] + indices->elements[n * width + axis].i;
    }
    if (offset >= dense.elements.size()) return std::nullopt;
    dense.elements[offset] = values->elements[n];
  }
  return dense;
}

using Folder = Elements (*)(Folding&);

Folder FolderOf(std::string_view op_type) {
  static const auto* const folders = [] {
    auto* map = new absl::flat_hash_map<std::string_view, Folder>{
        {"Cast", FoldCast},     {"CastLike", FoldCast},
        {"Concat", FoldConcat}, {"ConstantOfShape", FoldConstantOfShape},
        {"Expand", FoldExpand}, {"Gather", FoldGather},
        {"Range", FoldRange},   {"Shape", FoldShape},
        {"Size", FoldSize},     {"Slice", FoldSlice},
        {"Tile", FoldTile},     {"Transpose", FoldTranspose},
        {"Where", FoldWhere}};
    for (const char* op : {"Flatten", "Identity", "Reshape", "Squeeze", "Unsqueeze"}) map->emplace(op, SameElements);
    for (const char* op : {"Abs", "Ceil", "Floor", "Neg", "Not", "Reciprocal", "Sqrt"}) map->emplace(op, FoldUnary);
    for (const char* op : {"Add", "And", "Div", "Equal", "Greater", "GreaterOrEqual", "Less", "LessOrEqual", "Max",
                           "Min", "Mod", "Mul", "Or", "Sub", "Xor"}) {
      map->emplace(op, FoldBinary);
    }
    for (const char* op : {"ReduceMax", "ReduceMin", "ReduceProd", "ReduceSum"}) map->emplace(op, FoldReduce);
    return map;
  }();
  const auto found = folders->find(op_type);
  return found == folders->end() ? nullptr : found->second;
}

}  // namespace

bool CanFold(std::string_view op_type) { return FolderOf(op_type) != nullptr; }

bool FoldingReads(const ir::Node& node, size_t input) {
  const std::string_view op = node.op_type();
  return op != "Shape" && op != "Size" && !(op == "CastLike" && input == 1);
}

std::optional<Literal> Fold(const ir::Node& node, Analysis& analysis) {
  const Facts& output = analysis.Of(node.output(0));
  const Folder folder = FolderOf(node.op_type());
  if (!folder || !IsSmall(output)) return std::nullopt;
  Folding folding = {.node = node, .analysis = analysis, .type = output.type, .dims = *output.static_shape()};
  try {
    Elements elements = folder(folding);
    if (!elements || output.element_count() != static_cast<int64_t>(elements->size())) return std::nullopt;
    return Literal{.type = output.type, .dims = folding.dims, .elements = *std::move(elements)};
  } catch (const std::out_of_range&) {
    return std::nullopt;
  }
}

std::optional<Literal> ValueOfConstantNode(const ir::Node& node, Analysis& analysis) {
  for (const ir::Attribute& given : node.attributes) {
    const ir::Attribute* attribute = analysis.Resolve(&given);
    if (!attribute) continue;
    const onnx::AttributeProto& proto = attribute->proto;
    if (attribute->tensor()) return analysis.Read(*attribute->tensor());
    if (given.name() == "value_int") return Literal::OfInts(ir::kInt64, {}, {proto.i()});
    if (given.name() == "value_ints") return Literal::OfInts(ir::kInt64, {proto.ints_size()}, proto.ints());
    if (given.name() == "value_float") return Literal::OfNumbers(ir::kFloat, {}, {proto.f()});
    if (given.name() == "value_floats") {
      return Literal::OfNumbers(ir::kFloat, {proto.floats_size()},
                                std::vector<double>(proto.floats().begin(), proto.floats().end()));
    }
    if (attribute->contents && attribute->contents->sparse_tensor)
      return Densify(*attribute->contents->sparse_tensor, analysis);
  }
  return std::nullopt;
}

}  // namespace opshift
