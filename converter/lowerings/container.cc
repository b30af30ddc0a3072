// Sequences and optionals whose contents are known node by node. Each reader takes its tensors from where they
// were put in, and the nodes that built the container go when nothing needs them.
#include <algorithm>

#include "absl/strings/match.h"
#include "converter/lowerings/families.h"

namespace opshift {
namespace {

// A tensor, or a slice of one that is only made when somebody reads it.
struct Item {
  Value* tensor;
  std::optional<int64_t> axis;
  int64_t from = 0, to = 0;
  bool squeeze = false;
};
using Items = std::vector<Item>;

absl::Status Unknown() { return Refuse("it reads a sequence or optional whose contents are only known at run time"); }

int64_t IntOf(Builder& b, const ir::Node& node, std::string_view name, int64_t fallback) {
  const ir::Attribute* attribute = b.analysis().AttributeOf(node, name);
  return attribute ? attribute->proto.i() : fallback;
}

absl::StatusOr<Items> PartsOf(Builder& b, const ir::Node& split) {
  Value* whole = split.input(0);
  const int64_t axis = IntOf(b, split, "axis", 0);
  const bool sized = b.analysis().Present(split.input(1));
  ASSIGN_OR_RETURN(Ints sizes, sized ? b.NeedInts(split.input(1), "the split of its sequence") : Ints{1});
  if (!sized || b.RankOf(split.input(1)) == 0) {
    ASSIGN_OR_RETURN(const int64_t length, b.NeedLength(whole, axis));
    if (sizes.at(0) < 1) return Malformed("the split of its sequence is not positive");
    if (length / sizes[0] > Analysis::kReadLimit) return Refuse("its sequence is too long to write out");
    sizes.resize(length == 0 ? 0 : (length - 1) / sizes[0] + 1, sizes[0]);
  }
  Items parts;
  for (const int64_t size : sizes) {
    const int64_t from = parts.empty() ? 0 : parts.back().to;
    parts.push_back({whole, axis, from, from + size, !sized && IntOf(b, split, "keepdims", 1) == 0});
  }
  return parts;
}

// `slots` is the number of valid positions.
absl::StatusOr<int64_t> PositionOf(Builder& b, const Value* given, const Items& items, int64_t slots) {
  ASSIGN_OR_RETURN(const Ints position,
                   b.analysis().Present(given) ? b.NeedInts(given, "a position in its sequence") : Ints{slots - 1});
  const int64_t index = position.at(0) < 0 ? position[0] + std::ssize(items) : position[0];
  if (index < 0 || index >= slots) return Malformed("a position is outside its sequence");
  return index;
}

absl::StatusOr<Items> ItemsOf(Builder& b, const Value* container) {
  std::vector<const ir::Node*> edits;
  const ir::Node* origin = container->producer();
  while (origin && origin->input(0) &&
         (origin->op_type() == "SequenceInsert" || origin->op_type() == "SequenceErase")) {
    edits.push_back(origin);
    origin = origin->input(0)->producer();
  }
  if (!origin || !origin->domain().empty()) return Unknown();
  Items items;
  if (origin->op_type() == "SplitToSequence") {
    ASSIGN_OR_RETURN(items, PartsOf(b, *origin));
  } else if (origin->op_type() == "SequenceConstruct" || origin->op_type() == "SequenceEmpty" ||
             origin->op_type() == "Optional") {
    for (Value* input : origin->inputs()) {
      if (b.analysis().Present(input)) items.push_back({input});
    }
  } else {
    return Unknown();
  }
  for (auto edit = edits.rbegin(); edit != edits.rend(); ++edit) {
    const bool inserts = (*edit)->op_type() == "SequenceInsert";
    ASSIGN_OR_RETURN(const int64_t index,
                     PositionOf(b, (*edit)->input(inserts ? 2 : 1), items, std::ssize(items) + (inserts ? 1 : 0)));
    inserts ? items.insert(items.begin() + index, {(*edit)->input(1)}) : items.erase(items.begin() + index);
  }
  return items;
}

Value* Read(Builder& b, const Item& item) {
  if (!item.axis) return item.tensor;
  Value* part = Slice(b, item.tensor, *item.axis, item.from, item.to);
  return item.squeeze ? Squeeze(b, part, {*item.axis}) : part;
}

bool IsOnlyRead(const Value* container, int depth = 0) {
  return !container->is_output() && depth < 100 &&
         std::ranges::all_of(
             container->uses(),
             [&](const ir::Use& use) {
               const std::string& op = use.node->op_type();
               if (!use.node->domain().empty() || !use.node->output(0) || op == "SequenceMap") return false;
               return op == "Identity" ? IsOnlyRead(use.node->output(0), depth + 1)
                                       : absl::StrContains(op, "Sequence") || op.starts_with("Optional");
             });
}

absl::Status Build(Builder& b) {
  if (!IsOnlyRead(b.out(0)))
    return Refuse("the target has no such type, and the value leaves its graph or enters control flow");
  b.host().RemoveIfUnused(b.out(0));
  return absl::OkStatus();
}

absl::Status Count(Builder& b) {
  ASSIGN_OR_RETURN(const Items items, ItemsOf(b, b.in(0)));
  return b.Replace(b.Scalar(b.op() == "SequenceLength" ? ir::kInt64 : ir::kBool, static_cast<double>(items.size())));
}

absl::Status ReadOne(Builder& b) {
  ASSIGN_OR_RETURN(const Items items, ItemsOf(b, b.in(0)));
  if (items.empty()) return Refuse("it reads an empty optional or sequence");
  ASSIGN_OR_RETURN(const int64_t index, PositionOf(b, b.in(1), items, std::ssize(items)));
  return b.Replace(Read(b, items[index]));
}

absl::Status ReadAll(Builder& b) {
  ASSIGN_OR_RETURN(const Items items, ItemsOf(b, b.in(0)));
  if (items.empty()) return Refuse("it reads an empty optional or sequence");
  Values parts;
  for (const Item& item : items)
    parts.push_back(Unsqueeze(b, Read(b, item), Ints(b.Int("new_axis") ? 1 : 0, b.Int("axis"))));
  return b.Replace(Concat(b, parts, b.Int("axis")));
}

constexpr std::string_view kStatic = "Contents and positions known before the model runs";

constexpr Lowering kLowerings[] = {
    {.ops = "Optional SequenceConstruct SequenceEmpty SequenceErase SequenceInsert SplitToSequence",
     .lower = Build,
     .how = "Removed with its last reader",
     .conditions = "The value is no graph's output, and enters no control flow"},
    {.ops = "ConcatFromSequence", .lower = ReadAll, .how = "Concat", .conditions = kStatic},
    {.ops = "OptionalGetElement SequenceAt",
     .lower = ReadOne,
     .from = 15,
     .how = "The tensor itself, or a Slice",
     .conditions = kStatic},
    {.ops = "OptionalHasElement SequenceLength",
     .lower = Count,
     .from = 15,
     .how = "A constant",
     .conditions = kStatic},
};

}  // namespace

Lowerings ContainerLowerings() { return kLowerings; }

}  // namespace opshift
