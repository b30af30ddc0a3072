#include <algorithm>
#include <cmath>

#include "converter/lowerings/forest/forest.h"

namespace opshift {
namespace {

// Either encoding can need many copies of what the other says once. This many nodes fill a model file.
constexpr size_t kMaxNodes = size_t{1} << 25;

absl::Status TooLarge() { return Refuse("the trees would be too large for a model file"); }

template <typename Change>
void ForEachVote(Forest& forest, Change change) {
  for (TreeNode& node : forest.nodes) std::ranges::for_each(node.votes, change);
}

// TreeEnsemble has no base values, and they must come before its transform.
void MoveBaseIntoTrees(Forest& forest) {
  if (forest.base.empty()) return;
  if (forest.PicksOneVote()) {
    ForEachVote(forest, [&](Vote& vote) { vote.weight += forest.base[vote.target]; });
    return;
  }
  forest.roots.push_back(forest.nodes.size());
  TreeNode& leaf = forest.nodes.emplace_back();
  for (int64_t target = 0; target < forest.targets; ++target) leaf.votes.push_back({target, forest.base[target]});
}

class TableWriter {
 public:
  explicit TableWriter(const Forest& forest) : forest_(forest), rows_(forest.nodes.size()) {}

  size_t size() const { return features_.size(); }

  // A leaf of the tables has one vote, so each copy of a tree casts its leaves' votes of one number.
  void AddTree(const std::vector<size_t>& tree, size_t vote) {
    auto inner = static_cast<int64_t>(size());
    for (const size_t place : tree) {
      const TreeNode& node = forest_.nodes[place];
      rows_[place] = node.is_leaf() ? AddLeaf(node, vote) : inner++;
    }
    roots_.push_back(static_cast<int64_t>(size()));
    // A tree that is one leaf becomes a test that leads there either way.
    if (forest_.nodes[tree[0]].is_leaf()) AddInner({.branch = Branch::kLeq, .yes = tree[0], .no = tree[0]});
    for (const size_t place : tree) {
      if (!forest_.nodes[place].is_leaf()) AddInner(forest_.nodes[place]);
    }
  }

  Value* Emit(Builder& b, Value* x) const {
    const auto tensor = [](DataType type, const std::vector<double>& numbers) {
      return Literal::OfNumbers(type, {std::ssize(numbers)}, numbers).ToProto();
    };
    const DataType type = b.TypeOf(x);
    std::vector<Attr> attributes = {{"n_targets", forest_.targets},
                                    {"aggregate_function", forest_.aggregate},
                                    {"post_transform", forest_.transform},
                                    {"tree_roots", roots_},
                                    {"nodes_modes", tensor(ir::kUint8, modes_)},
                                    {"nodes_featureids", features_},
                                    {"nodes_splits", tensor(type, thresholds_)},
                                    {"nodes_truenodeids", yes_},
                                    {"nodes_trueleafs", yes_is_leaf_},
                                    {"nodes_falsenodeids", no_},
                                    {"nodes_falseleafs", no_is_leaf_},
                                    {"leaf_targetids", targets_},
                                    {"leaf_weights", tensor(type, weights_)}};
    if (!members_.empty()) attributes.emplace_back("membership_values", tensor(type, members_));
    if (std::ranges::count(nan_is_true_, 1) > 0)
      attributes.emplace_back("nodes_missing_value_tracks_true", nan_is_true_);
    if (forest_.has_hit_rates) attributes.emplace_back("nodes_hitrates", tensor(type, hit_rates_));
    return b.Emit(kMlDomain, 5, "TreeEnsemble", {x}, attributes, 1)[0];
  }

 private:
  int64_t AddLeaf(const TreeNode& leaf, size_t number) {
    // A leaf that has run out of votes adds nothing to a sum, and repeats itself to a minimum or maximum.
    const Vote vote = number < leaf.votes.size() ? leaf.votes[number] : forest_.PicksOneVote() ? leaf.votes[0] : Vote();
    targets_.push_back(vote.target);
    weights_.push_back(vote.weight);
    return std::ssize(weights_) - 1;
  }

  void AddInner(const TreeNode& node) {
    const bool yes_is_leaf = forest_.nodes[node.yes].is_leaf(), no_is_leaf = forest_.nodes[node.no].is_leaf();
    int64_t yes = rows_[node.yes], no = rows_[node.no];
    // onnxruntime takes a root with two equal indices for a leaf, and then reads the wrong one.
    if (std::cmp_equal(size(), roots_.back()) && yes == no) {
      const int64_t leaf = std::exchange(yes_is_leaf ? yes : no, std::ssize(weights_));
      targets_.push_back(targets_[leaf]);
      weights_.push_back(weights_[leaf]);
    }
    modes_.push_back(static_cast<double>(node.branch));
    features_.push_back(node.feature);
    thresholds_.push_back(node.threshold);
    nan_is_true_.push_back(node.nan_is_true);
    hit_rates_.push_back(node.hit_rate);
    yes_.push_back(yes);
    no_.push_back(no);
    yes_is_leaf_.push_back(yes_is_leaf);
    no_is_leaf_.push_back(no_is_leaf);
    members_.insert(members_.end(), node.members.begin(), node.members.end());
    if (node.branch == Branch::kMember) members_.push_back(NAN);
  }

  const Forest& forest_;
  Ints rows_;  // Where each node of the tree in hand stands in its table.
  Ints roots_, features_, nan_is_true_, yes_, no_, yes_is_leaf_, no_is_leaf_, targets_;
  std::vector<double> modes_, thresholds_, hit_rates_, members_, weights_;
};

// The nodes that the lists need, or any number past the limit.
size_t UnfoldedSize(const Forest& forest) {
  size_t size = 0;
  for (std::vector<size_t> waiting = forest.roots; !waiting.empty() && size <= kMaxNodes;) {
    const TreeNode& node = forest.nodes[waiting.back()];
    waiting.pop_back();
    size += std::max<size_t>(node.members.size(), 1);
    if (!node.is_leaf()) waiting.insert(waiting.end(), {node.yes, node.no});
  }
  return size;
}

class ListWriter {
 public:
  explicit ListWriter(const Forest& forest) : forest_(forest) {}

  // Ids count from 0 in each tree, and a node that has several parents is written for each.
  void AddTree(int64_t tree, size_t root) {
    std::vector<std::pair<size_t, int64_t>> waiting = {{root, 0}};
    first_ = trees_.size();
    Grow(tree, 1);
    while (!waiting.empty()) {
      const auto [place, id] = waiting.back();
      waiting.pop_back();
      const TreeNode& node = forest_.nodes[place];
      if (node.is_leaf()) {
        voting_trees_.push_back(tree);
        voters_.push_back(id);
        targets_.push_back(node.votes[0].target);
        weights_.push_back(static_cast<float>(node.votes[0].weight));
        continue;
      }
      // Membership becomes a chain of equalities with one true branch. Nothing equals NaN.
      std::vector<double> thresholds = node.branch == Branch::kMember ? node.members : std::vector{node.threshold};
      if (thresholds.empty()) thresholds = {NAN};
      const int64_t yes = Grow(tree, 1 + thresholds.size());
      int64_t no = yes;
      for (const double threshold : thresholds) {
        SetTest(no == yes ? id : no, node, threshold, yes, no + 1);
        ++no;
      }
      waiting.emplace_back(node.no, no);
      waiting.emplace_back(node.yes, yes);
    }
  }

  Value* Emit(Builder& b, Value* x) const {
    std::vector<Attr> attributes = {{"n_targets", forest_.targets},
                                    {"aggregate_function", kAggregateNames[static_cast<size_t>(forest_.aggregate)]},
                                    {"post_transform", kTransformNames[static_cast<size_t>(forest_.transform)]},
                                    {"nodes_treeids", trees_},
                                    {"nodes_nodeids", ids_},
                                    {"nodes_modes", modes_},
                                    {"nodes_featureids", features_},
                                    {"nodes_values", thresholds_},
                                    {"nodes_truenodeids", yes_},
                                    {"nodes_falsenodeids", no_},
                                    {"target_treeids", voting_trees_},
                                    {"target_nodeids", voters_},
                                    {"target_ids", targets_},
                                    {"target_weights", weights_}};
    if (std::ranges::count(nan_is_true_, 1) > 0)
      attributes.emplace_back("nodes_missing_value_tracks_true", nan_is_true_);
    if (forest_.has_hit_rates) attributes.emplace_back("nodes_hitrates", hit_rates_);
    return b.Emit(kMlDomain, 1, "TreeEnsembleRegressor", {x}, attributes, 1)[0];
  }

 private:
  // Adds leaves, and returns the id of the first.
  int64_t Grow(int64_t tree, size_t count) {
    const auto first_id = static_cast<int64_t>(trees_.size() - first_);
    const size_t size = trees_.size() + count;
    while (ids_.size() < size) ids_.push_back(static_cast<int64_t>(ids_.size() - first_));
    trees_.resize(size, tree);
    modes_.resize(size, "LEAF");
    hit_rates_.resize(size, 1);
    thresholds_.resize(size);
    for (Ints* list : {&features_, &nan_is_true_, &yes_, &no_}) list->resize(size);
    return first_id;
  }

  void SetTest(int64_t id, const TreeNode& node, double threshold, int64_t yes, int64_t no) {
    const size_t row = first_ + id;
    modes_[row] = kBranchNames[static_cast<size_t>(node.branch == Branch::kMember ? Branch::kEq : node.branch)];
    features_[row] = node.feature;
    thresholds_[row] = static_cast<float>(threshold);
    nan_is_true_[row] = node.nan_is_true;
    hit_rates_[row] = static_cast<float>(node.hit_rate);
    yes_[row] = yes;
    no_[row] = no;
  }

  const Forest& forest_;
  size_t first_ = 0;  // The row of the root of the tree in hand.
  Ints trees_, ids_, features_, nan_is_true_, yes_, no_, voting_trees_, voters_, targets_;
  Attr::Floats thresholds_, hit_rates_, weights_;
  Attr::Strings modes_;
};

}  // namespace

std::vector<size_t> Forest::Tree(size_t root) const {
  std::vector<size_t> tree = {root};
  absl::flat_hash_set<size_t> seen = {root};
  for (size_t i = 0; i < tree.size(); ++i) {
    const TreeNode& node = nodes[tree[i]];
    for (const size_t child : {node.yes, node.no}) {
      if (!node.is_leaf() && seen.insert(child).second) tree.push_back(child);
    }
  }
  return tree;
}

std::vector<bool> AlwaysVoted(const Forest& forest) {
  std::vector<bool> always(forest.targets);
  for (const size_t root : forest.roots) {
    absl::flat_hash_map<int64_t, size_t> streaks;  // How many leaves, from the first on, vote for a target.
    size_t leaves = 0;
    for (const size_t place : forest.Tree(root)) {
      for (const Vote& vote : forest.nodes[place].votes) streaks[vote.target] += streaks[vote.target] == leaves;
      leaves += forest.nodes[place].is_leaf();
    }
    for (const auto& [target, streak] : streaks) always[target] = always[target] || streak == leaves;
  }
  return always;
}

absl::StatusOr<Value*> WriteTables(Builder& b, Value* x, Forest forest) {
  if (std::ranges::all_of(forest.base, [](double value) { return value == 0; })) forest.base.clear();
  if (!forest.PicksOneVote()) {
    for (TreeNode& node : forest.nodes) std::erase_if(node.votes, [](const Vote& vote) { return vote.weight == 0; });
  }
  // An average is over the trees, so it cannot take more of them.
  const auto votes_twice = [](const TreeNode& node) { return node.votes.size() > 1; };
  if (forest.aggregate == Aggregate::kAverage &&
      (!forest.base.empty() || std::ranges::any_of(forest.nodes, votes_twice))) {
    ForEachVote(forest, [&](Vote& vote) { vote.weight /= static_cast<double>(forest.roots.size()); });
    forest.aggregate = Aggregate::kSum;
  }
  MoveBaseIntoTrees(forest);

  TableWriter writer(forest);
  for (size_t root : forest.roots) {
    while (!forest.nodes[root].is_leaf() && forest.nodes[root].yes == forest.nodes[root].no)
      root = forest.nodes[root].yes;
    const std::vector<size_t> tree = forest.Tree(root);
    size_t copies = 1;
    for (const size_t place : tree) {
      const TreeNode& node = forest.nodes[place];
      if (node.is_leaf() && node.votes.empty() && forest.PicksOneVote())
        return Refuse("it takes the least or greatest vote, and a leaf has none");
      copies = std::max(copies, node.votes.size());
    }
    if (writer.size() + copies * tree.size() > kMaxNodes) return TooLarge();
    for (size_t vote = 0; vote < copies; ++vote) writer.AddTree(tree, vote);
  }
  return writer.Emit(b, x);
}

absl::StatusOr<Value*> WriteLists(Builder& b, Value* x, const Forest& forest) {
  if (UnfoldedSize(forest) > kMaxNodes) return TooLarge();
  ListWriter writer(forest);
  int64_t tree = 0;
  for (const size_t root : forest.roots) writer.AddTree(tree++, root);
  return writer.Emit(b, x);
}

}  // namespace opshift
