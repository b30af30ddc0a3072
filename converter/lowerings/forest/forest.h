// A tree ensemble apart from its two encodings: the lists of TreeEnsembleRegressor and TreeEnsembleClassifier,
// and the tables of TreeEnsemble. Internal.
#pragma once

#include <array>
#include <string_view>
#include <vector>

#include "converter/rewrite/builder.h"

namespace opshift {

// The tables write these as numbers, and the lists by name.
enum class Branch { kLeq, kLt, kGte, kGt, kEq, kNeq, kMember, kLeaf };
enum class Aggregate { kAverage, kSum, kMin, kMax };
enum class Transform { kNone, kSoftmax, kLogistic, kSoftmaxZero, kProbit };

inline constexpr std::array<std::string_view, 8> kBranchNames = {
    "BRANCH_LEQ", "BRANCH_LT", "BRANCH_GTE", "BRANCH_GT", "BRANCH_EQ", "BRANCH_NEQ", "BRANCH_MEMBER", "LEAF"};
inline constexpr std::array<std::string_view, 4> kAggregateNames = {"AVERAGE", "SUM", "MIN", "MAX"};
inline constexpr std::array<std::string_view, 5> kTransformNames = {"NONE", "SOFTMAX", "LOGISTIC", "SOFTMAX_ZERO",
                                                                    "PROBIT"};

struct Vote {
  int64_t target = 0;
  double weight = 0;
};

struct TreeNode {
  bool is_leaf() const { return branch == Branch::kLeaf; }

  Branch branch = Branch::kLeaf;
  int64_t feature = 0;
  double threshold = 0;
  std::vector<double> members;
  bool nan_is_true = false;
  double hit_rate = 1;
  size_t yes = 0, no = 0;  // Places in Forest::nodes. Nodes may share a child, but form no cycle.
  std::vector<Vote> votes;
};

struct Forest {
  // The places of the nodes that the root leads to, each once, the root first.
  std::vector<size_t> Tree(size_t root) const;
  bool PicksOneVote() const { return aggregate == Aggregate::kMin || aggregate == Aggregate::kMax; }

  std::vector<TreeNode> nodes;
  std::vector<size_t> roots;
  int64_t targets = 0;
  Aggregate aggregate = Aggregate::kSum;
  Transform transform = Transform::kNone;
  std::vector<double> base;  // Added after aggregating, before the transform.
  bool has_hit_rates = false;
  bool has_doubles = false;
};

// From the builder's node. `votes` is how the attributes of the leaves begin: "target" or "class".
absl::StatusOr<Forest> ReadLists(Builder& b, std::string_view votes, int64_t targets);
absl::StatusOr<Forest> ReadTables(Builder& b);

// A TreeEnsemble of the type of `x`. The forest has no base or one value per target.
absl::StatusOr<Value*> WriteTables(Builder& b, Value* x, Forest forest);
// A TreeEnsembleRegressor, for a forest of floats without a base.
absl::StatusOr<Value*> WriteLists(Builder& b, Value* x, const Forest& forest);

// For each target, whether it gets a vote whatever the input, because some tree votes for it in every leaf.
std::vector<bool> AlwaysVoted(const Forest& forest);

}  // namespace opshift
