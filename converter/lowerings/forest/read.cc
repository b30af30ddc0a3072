#include <algorithm>
#include <cmath>

#include "absl/strings/str_cat.h"
#include "converter/lowerings/forest/forest.h"

namespace opshift {
namespace {

using Numbers = std::vector<double>;

// Far more than any model has; it bounds what a made-up `n_targets` can allocate.
constexpr int64_t kMaxTargets = 1 << 24;

absl::StatusOr<Numbers> TensorNumbers(Builder& b, std::string_view name, Forest& forest) {
  const ir::Attribute* attribute = b.Attribute(name);
  if (!attribute) return Numbers();
  const std::optional<Literal> literal = b.analysis().Read(*attribute->tensor(), INT64_MAX);
  if (!literal)
    return Refuse(absl::StrCat("the numbers of '", name, "' cannot be read"), "convert the model as a file");
  forest.has_doubles |= literal->type == ir::kDouble;
  return literal->numbers();
}

absl::StatusOr<Numbers> ListOrTensor(Builder& b, const std::string& name, Forest& forest) {
  const std::vector<float> list = b.FloatList(name);
  if (list.empty()) return TensorNumbers(b, name + "_as_tensor", forest);
  return Numbers(list.begin(), list.end());
}

template <typename Enum>
absl::StatusOr<Enum> Numbered(int64_t number, Enum last, std::string_view attribute) {
  if (number < 0 || number > static_cast<int64_t>(last))
    return Malformed(absl::StrCat("'", attribute, "' has an unknown value"));
  return static_cast<Enum>(number);
}

template <typename Enum, size_t kCount>
absl::StatusOr<Enum> Named(std::string_view name, const std::array<std::string_view, kCount>& names,
                           std::string_view attribute) {
  return Numbered(std::ranges::find(names, name) - names.begin(), static_cast<Enum>(kCount - 1), attribute);
}

absl::Status CheckLengths(size_t length, std::initializer_list<size_t> others) {
  if (std::ranges::all_of(others, [&](size_t other) { return other == length; })) return absl::OkStatus();
  return Malformed("attributes that describe the same nodes or leaves differ in length");
}

std::vector<size_t> ParentCounts(const Forest& forest) {
  std::vector<size_t> parents(forest.nodes.size());
  for (const TreeNode& node : forest.nodes) {
    if (!node.is_leaf()) ++parents[node.yes], ++parents[node.no];
  }
  return parents;
}

absl::Status Validate(const Forest& forest) {
  if (forest.targets < 1 || forest.targets > kMaxTargets) return Malformed("it has no valid number of targets");
  if (forest.roots.empty()) return Malformed("it has no trees");
  // Peeling off nodes without parents reaches all of them, unless there is a cycle.
  std::vector<size_t> parents = ParentCounts(forest), peeled;
  for (size_t i = 0; i < parents.size(); ++i) {
    if (parents[i] == 0) peeled.push_back(i);
  }
  for (size_t i = 0; i < peeled.size(); ++i) {
    const TreeNode& node = forest.nodes[peeled[i]];
    if (!node.is_leaf() && (node.feature < 0 || node.feature > INT32_MAX))
      return Malformed("a feature is out of range");
    for (const Vote& vote : node.votes) {
      if (vote.target < 0 || vote.target >= forest.targets) return Malformed("a leaf votes for no existing target");
    }
    for (const size_t child : {node.yes, node.no}) {
      if (!node.is_leaf() && --parents[child] == 0) peeled.push_back(child);
    }
  }
  return peeled.size() == parents.size() ? absl::OkStatus() : Malformed("a tree has a cycle");
}

// The lists spell a test of membership as a chain of equalities that share their true branch.
// onnxruntime takes only whole numbers as members.
void JoinEqualities(Forest& forest) {
  const std::vector<size_t> parents = ParentCounts(forest);
  const auto is_equality = [](const TreeNode& node) {
    return node.branch == Branch::kEq && node.threshold == std::trunc(node.threshold) &&
           std::abs(node.threshold) < 0x1p23;
  };
  for (TreeNode& head : forest.nodes) {
    if (!is_equality(head)) continue;
    while (parents[head.no] == 1) {
      TreeNode& next = forest.nodes[head.no];
      if (!is_equality(next) || next.feature != head.feature || next.yes != head.yes) break;
      if (head.members.empty()) head.members = {head.threshold};
      head.members.push_back(next.threshold);
      head.branch = Branch::kMember;
      head.nan_is_true |= next.nan_is_true;
      head.no = next.no;
      next = TreeNode();
    }
  }
}

}  // namespace

absl::StatusOr<Forest> ReadLists(Builder& b, std::string_view votes, int64_t targets) {
  Forest forest = {.targets = targets};
  ASSIGN_OR_RETURN(forest.aggregate,
                   Named<Aggregate>(b.String("aggregate_function", "SUM"), kAggregateNames, "aggregate_function"));
  ASSIGN_OR_RETURN(forest.transform,
                   Named<Transform>(b.String("post_transform", "NONE"), kTransformNames, "post_transform"));
  ASSIGN_OR_RETURN(forest.base, ListOrTensor(b, "base_values", forest));
  ASSIGN_OR_RETURN(const Numbers thresholds, ListOrTensor(b, "nodes_values", forest));
  ASSIGN_OR_RETURN(const Numbers weights, ListOrTensor(b, absl::StrCat(votes, "_weights"), forest));
  ASSIGN_OR_RETURN(const Numbers hit_rates, ListOrTensor(b, "nodes_hitrates", forest));
  const Ints trees = b.IntList("nodes_treeids"), ids = b.IntList("nodes_nodeids");
  const Ints features = b.IntList("nodes_featureids"), nan_is_true = b.IntList("nodes_missing_value_tracks_true");
  const Ints yes = b.IntList("nodes_truenodeids"), no = b.IntList("nodes_falsenodeids");
  const std::vector<std::string> modes = b.StringList("nodes_modes");
  RETURN_IF_ERROR(CheckLengths(
      ids.size(), {trees.size(), features.size(), yes.size(), no.size(), modes.size(), thresholds.size()}));

  absl::flat_hash_map<std::pair<int64_t, int64_t>, size_t> places;
  for (size_t i = 0; i < ids.size(); ++i) {
    if (!places.try_emplace({trees[i], ids[i]}, i).second) return Malformed("a tree has two nodes with one id");
    if (i == 0 || trees[i] != trees[i - 1]) forest.roots.push_back(i);
  }
  const auto place_of = [&](int64_t tree, int64_t id) -> absl::StatusOr<size_t> {
    const auto found = places.find({tree, id});
    if (found == places.end()) return Malformed(absl::StrCat("tree ", tree, " has no node ", id));
    return found->second;
  };
  forest.has_hit_rates = hit_rates.size() == ids.size();
  for (size_t i = 0; i < ids.size(); ++i) {
    TreeNode& node = forest.nodes.emplace_back(TreeNode{.feature = features[i],
                                                        .threshold = thresholds[i],
                                                        .nan_is_true = i < nan_is_true.size() && nan_is_true[i] == 1,
                                                        .hit_rate = forest.has_hit_rates ? hit_rates[i] : 1});
    ASSIGN_OR_RETURN(node.branch, Named<Branch>(modes[i], kBranchNames, "nodes_modes"));
    if (node.branch == Branch::kMember) return Malformed("'nodes_modes' has an unknown value");
    if (node.is_leaf()) continue;
    ASSIGN_OR_RETURN(node.yes, place_of(trees[i], yes[i]));
    ASSIGN_OR_RETURN(node.no, place_of(trees[i], no[i]));
  }

  const Ints voting_trees = b.IntList(absl::StrCat(votes, "_treeids")), voted = b.IntList(absl::StrCat(votes, "_ids"));
  const Ints voters = b.IntList(absl::StrCat(votes, "_nodeids"));
  RETURN_IF_ERROR(CheckLengths(weights.size(), {voting_trees.size(), voters.size(), voted.size()}));
  for (size_t i = 0; i < weights.size(); ++i) {
    ASSIGN_OR_RETURN(const size_t place, place_of(voting_trees[i], voters[i]));
    // Some exporters gave votes to inner nodes too, where they do not count.
    if (forest.nodes[place].is_leaf()) forest.nodes[place].votes.push_back({voted[i], weights[i]});
  }
  RETURN_IF_ERROR(Validate(forest));
  JoinEqualities(forest);
  return forest;
}

absl::StatusOr<Forest> ReadTables(Builder& b) {
  Forest forest = {.targets = b.Int("n_targets")};
  ASSIGN_OR_RETURN(forest.aggregate, Numbered(b.Int("aggregate_function"), Aggregate::kMax, "aggregate_function"));
  ASSIGN_OR_RETURN(forest.transform, Numbered(b.Int("post_transform"), Transform::kProbit, "post_transform"));
  ASSIGN_OR_RETURN(const Numbers modes, TensorNumbers(b, "nodes_modes", forest));
  ASSIGN_OR_RETURN(const Numbers thresholds, TensorNumbers(b, "nodes_splits", forest));
  ASSIGN_OR_RETURN(const Numbers members, TensorNumbers(b, "membership_values", forest));
  ASSIGN_OR_RETURN(const Numbers weights, TensorNumbers(b, "leaf_weights", forest));
  ASSIGN_OR_RETURN(const Numbers hit_rates, TensorNumbers(b, "nodes_hitrates", forest));
  const Ints features = b.IntList("nodes_featureids"), nan_is_true = b.IntList("nodes_missing_value_tracks_true");
  const Ints yes = b.IntList("nodes_truenodeids"), yes_is_leaf = b.IntList("nodes_trueleafs");
  const Ints no = b.IntList("nodes_falsenodeids"), no_is_leaf = b.IntList("nodes_falseleafs");
  const Ints voted = b.IntList("leaf_targetids");
  RETURN_IF_ERROR(CheckLengths(modes.size(), {thresholds.size(), features.size(), yes.size(), yes_is_leaf.size(),
                                              no.size(), no_is_leaf.size()}));
  RETURN_IF_ERROR(CheckLengths(weights.size(), {voted.size()}));

  // The leaves follow the inner nodes.
  const auto place_of = [&](int64_t index, bool is_leaf) -> absl::StatusOr<size_t> {
    if (index < 0 || std::cmp_greater_equal(index, is_leaf ? weights.size() : modes.size()))
      return Malformed(absl::StrCat("there is no ", is_leaf ? "leaf " : "node ", index));
    return index + (is_leaf ? modes.size() : 0);
  };
  forest.has_hit_rates = hit_rates.size() == modes.size();
  auto member = members.begin();
  for (size_t i = 0; i < modes.size(); ++i) {
    TreeNode& node = forest.nodes.emplace_back(TreeNode{.feature = features[i],
                                                        .threshold = thresholds[i],
                                                        .nan_is_true = i < nan_is_true.size() && nan_is_true[i] == 1,
                                                        .hit_rate = forest.has_hit_rates ? hit_rates[i] : 1});
    ASSIGN_OR_RETURN(node.branch, Numbered(std::llround(modes[i]), Branch::kMember, "nodes_modes"));
    ASSIGN_OR_RETURN(node.yes, place_of(yes[i], yes_is_leaf[i] != 0));
    ASSIGN_OR_RETURN(node.no, place_of(no[i], no_is_leaf[i] != 0));
    if (node.branch != Branch::kMember) continue;
    while (member != members.end() && !std::isnan(*member)) node.members.push_back(*member++);
    if (member != members.end()) ++member;
  }
  for (size_t i = 0; i < weights.size(); ++i) forest.nodes.push_back({.votes = {{voted[i], weights[i]}}});
  for (const int64_t root : b.IntList("tree_roots")) {
    ASSIGN_OR_RETURN(forest.roots.emplace_back(), place_of(root, false));
  }
  RETURN_IF_ERROR(Validate(forest));
  return forest;
}

}  // namespace opshift
