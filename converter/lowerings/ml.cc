// Tree ensembles: ai.onnx.ml 5 replaces the regressor and the classifier by TreeEnsemble.
#include <algorithm>
#include <cmath>
#include <map>

#include "converter/lowerings/families.h"
#include "converter/lowerings/forest/forest.h"

namespace opshift {
namespace {

absl::Status Disputed(std::string_view what) {
  return Refuse(std::string(what) + ", and runtimes disagree on what that computes");
}

bool IsSoftmaxOrLogistic(Transform transform) {
  return transform == Transform::kSoftmax || transform == Transform::kLogistic;
}

template <typename Test>
bool AnyVote(const Forest& forest, Test test) {
  return std::ranges::any_of(forest.nodes, [&](const TreeNode& node) { return std::ranges::any_of(node.votes, test); });
}

// onnxruntime truncates a feature before it tests for membership. So those tests read columns of their own, put
// before the others, in which every fraction is replaced by a number that no set has.
Value* WithWholeColumns(Builder& b, Value* x, Forest& forest) {
  std::map<int64_t, int64_t> columns;
  Ints features;
  double outsider = 0;
  for (const TreeNode& node : forest.nodes) {
    if (node.members.empty()) continue;
    if (columns.try_emplace(node.feature, std::ssize(features)).second) features.push_back(node.feature);
    outsider = std::min(outsider, std::ranges::min(node.members) - 1);
  }
  if (features.empty()) return x;
  for (TreeNode& node : forest.nodes) {
    if (node.is_leaf()) continue;
    node.feature = node.members.empty() ? node.feature + std::ssize(features) : columns[node.feature];
  }
  Value* tested = Gather(b, x, b.Int64s(features), -1);
  return Concat(b, {Where(b, Greater(b, tested, b.Op("Floor", {tested})), Like(b, x, outsider), tested), x}, -1);
}

// TreeEnsemble wants a matrix of the type of its thresholds.
absl::StatusOr<Value*> Features(Builder& b, Forest& forest) {
  ASSIGN_OR_RETURN(const DataType type, b.NeedType(b.in(0)));
  Value* x = Cast(b, b.in(0), type == ir::kDouble || forest.has_doubles ? ir::kDouble : ir::kFloat);
  if (b.RankOf(x) == 1) x = Unsqueeze(b, x, {0});
  return ir::IsInteger(type) ? x : WithWholeColumns(b, x, forest);
}

// onnxruntime swaps TreeEnsemble's numbers for these two transforms, so they are written as nodes.
Value* Transformed(Builder& b, Value* scores, Transform transform) {
  scores = Cast(b, scores, ir::kFloat);
  if (transform == Transform::kSoftmax) return b.Op("Softmax", {scores}, {{"axis", -1}});
  return transform == Transform::kLogistic ? b.Op("Sigmoid", {scores}) : scores;
}

absl::Status RegressorToEnsemble(Builder& b) {
  ASSIGN_OR_RETURN(Forest forest, ReadLists(b, "target", b.Int("n_targets")));
  if (!forest.base.empty() && std::ssize(forest.base) != forest.targets)
    return Disputed("its base values are not one per target");
  // With one target onnxruntime reads one number from a leaf: its first vote, or else its threshold.
  const auto misread = [](const TreeNode& node) {
    return node.is_leaf() && (node.votes.size() > 1 || (node.votes.empty() && node.threshold != 0));
  };
  if (forest.targets == 1 && std::ranges::any_of(forest.nodes, misread))
    return Disputed("it has one target, and a leaf without exactly one vote");
  // It adds a base value only to a target that got a vote.
  if (forest.targets > 1 && !forest.base.empty() && !forest.PicksOneVote()) {
    const std::vector<bool> always = AlwaysVoted(forest);
    if (AnyVote(forest, [&](const Vote& vote) { return !always[vote.target] && forest.base[vote.target] != 0; }))
      return Disputed("a target with a base value gets votes only at times");
    for (size_t target = 0; target < always.size(); ++target) {
      if (!always[target]) forest.base[target] = 0;
    }
  }
  // It leaves one target untransformed, in both encodings, so there the attribute keeps either reading.
  Transform after = Transform::kNone;
  if (forest.targets > 1 && IsSoftmaxOrLogistic(forest.transform)) std::swap(after, forest.transform);
  ASSIGN_OR_RETURN(Value* const x, Features(b, forest));
  ASSIGN_OR_RETURN(Value* const scores, WriteTables(b, x, std::move(forest)));
  return b.Replace(Transformed(b, scores, after));
}

struct Classification {
  Value* place;  // Of the class in the list of labels.
  Value* scores;
};

// The sums of the votes, and the scores that the forest's transform makes of them.
absl::StatusOr<std::pair<Value*, Value*>> SumsAndScores(Builder& b, Value* x, Forest forest) {
  const Transform transform = forest.transform;
  Value* scores = nullptr;
  if (transform == Transform::kSoftmaxZero || transform == Transform::kProbit) {
    ASSIGN_OR_RETURN(scores, WriteTables(b, x, forest));
  }
  forest.transform = Transform::kNone;
  ASSIGN_OR_RETURN(Value* const sums, WriteTables(b, x, std::move(forest)));
  return std::pair(sums, Transformed(b, scores ? scores : sums, transform));
}

// Whether the greatest sum is sure to belong to a class that got a vote.
bool WinnerHasVote(const Forest& forest) {
  if (!forest.base.empty() || std::ranges::count(AlwaysVoted(forest), false) == 0) return true;
  const auto scores = [&](size_t place) {
    const TreeNode& node = forest.nodes[place];
    return !node.is_leaf() || std::ranges::any_of(node.votes, [](const Vote& vote) { return vote.weight > 0; });
  };
  return !AnyVote(forest, [](const Vote& vote) { return vote.weight < 0; }) &&
         std::ranges::any_of(forest.roots, [&](size_t root) { return std::ranges::all_of(forest.Tree(root), scores); });
}

absl::StatusOr<Classification> ClassifyMany(Builder& b, Value* x, Forest forest) {
  if (!forest.base.empty() && std::ssize(forest.base) != forest.targets)
    return Disputed("its base values are not one per class");
  ASSIGN_OR_RETURN(const auto both, SumsAndScores(b, x, forest));
  Value* sums = both.first;
  if (!WinnerHasVote(forest)) {
    // A class without a vote cannot win, so a second ensemble counts them.
    forest.transform = Transform::kNone;
    for (TreeNode& node : forest.nodes) {
      for (Vote& vote : node.votes) vote.weight = 1;
    }
    ASSIGN_OR_RETURN(Value* const counts, WriteTables(b, x, std::move(forest)));
    sums = Where(b, Greater(b, counts, Like(b, counts, 0)), sums, Like(b, sums, -INFINITY));
  }
  return Classification{b.Op("ArgMax", {sums}, {{"axis", 1}, {"keepdims", 0}}), both.second};
}

Value* Exceeds(Builder& b, Value* column, double threshold) {
  return Cast(b, Greater(b, Squeeze(b, column, {1}), Like(b, column, threshold)), ir::kInt64);
}

// Votes that cannot be negative are a probability, unless a logistic function is still to come.
bool VotesAreProbabilities(const Forest& forest) {
  return forest.transform != Transform::kLogistic && !AnyVote(forest, [](const Vote& vote) { return vote.weight < 0; });
}

// What exporters write for two classes: all votes go to class 0, and add up to the score of class 1.
absl::StatusOr<Classification> ClassifyByOneScore(Builder& b, Value* x, Forest forest) {
  if (forest.transform == Transform::kProbit) return Disputed("it applies PROBIT to one score for two classes");
  const bool probability = VotesAreProbabilities(forest);
  const Transform transform = std::exchange(forest.transform, Transform::kNone);
  forest.targets = 1;
  ASSIGN_OR_RETURN(Value* const sum, WriteTables(b, x, std::move(forest)));
  Value* other = probability ? Sub(b, Like(b, sum, 1), sum) : b.Op("Neg", {sum});
  // onnxruntime applies no softmax here.
  return Classification{
      Exceeds(b, sum, probability ? 0.5 : 0),
      Transformed(b, Concat(b, {other, sum}, 1), transform == Transform::kLogistic ? transform : Transform::kNone)};
}

// The text is silent on the other forms of two classes. These are onnxruntime's results.
absl::StatusOr<Classification> ClassifyByTwoScores(Builder& b, Value* x, Forest forest, bool first, bool second) {
  const double threshold = first != second && VotesAreProbabilities(forest) ? 0.5 : 0;
  const std::vector<bool> always = AlwaysVoted(forest);
  if (!always[second] || (first && !always[0])) return Disputed("it has two classes, and one gets votes only at times");
  if (second && forest.base.size() == 2) {
    // The votes for class 0 and the base of class 1 make the score of class 1. Class 0 gets its negative.
    forest.base[0] = first ? -forest.base[1] : 0;
    for (TreeNode& node : forest.nodes) {
      for (const Vote& vote : std::exchange(node.votes, {})) {
        if (vote.target == 0) node.votes.insert(node.votes.end(), {{0, -vote.weight}, {1, vote.weight}});
      }
    }
  } else if (!forest.base.empty()) {
    forest.base = {first ? forest.base[0] : 0, 0};
  }
  ASSIGN_OR_RETURN(const auto both, SumsAndScores(b, x, std::move(forest)));
  return Classification{Exceeds(b, Slice(b, both.first, 1, second, second + 1), threshold), both.second};
}

absl::Status ClassifierToEnsemble(Builder& b) {
  const Attr::Strings names = b.StringList("classlabels_strings");
  Ints numbers = b.IntList("classlabels_int64s");
  const int64_t classes = names.empty() ? std::ssize(numbers) : std::ssize(names);
  ASSIGN_OR_RETURN(Forest forest, ReadLists(b, "class", classes));
  ASSIGN_OR_RETURN(Value* const x, Features(b, forest));
  if (classes == 1) return Disputed("it has one class");
  if (std::ssize(forest.base) > classes) return Disputed("its base values are not one per class");

  const Ints voted = b.IntList("class_ids");
  const bool first = std::ranges::count(voted, 0) > 0, second = std::ranges::count(voted, 1) > 0;
  if (classes == 2 && first && second) numbers = {0, 1};  // onnxruntime then ignores integer labels.
  const bool one_score = !second && forest.base.size() < 2;
  ASSIGN_OR_RETURN(const Classification result, classes > 2 ? ClassifyMany(b, x, std::move(forest))
                                                : one_score
                                                    ? ClassifyByOneScore(b, x, std::move(forest))
                                                    : ClassifyByTwoScores(b, x, std::move(forest), first, second));
  Value* label = result.place;
  if (!names.empty()) {
    const Attr attributes[] = {{"keys_int64s", Sequence(0, classes)}, {"values_strings", names}};
    label = b.Emit(kMlDomain, 4, "LabelEncoder", {label}, attributes, 1)[0];
  } else if (numbers != Sequence(0, classes)) {
    label = Gather(b, b.Int64s(numbers), label);
  }
  return b.Replace({b.Used(0) || !b.Used(1) ? label : nullptr, b.Used(1) ? result.scores : nullptr});
}

absl::Status EnsembleToRegressor(Builder& b) {
  ASSIGN_OR_RETURN(Forest forest, ReadTables(b));
  ASSIGN_OR_RETURN(const DataType type, b.NeedType(b.in(0)));
  if (type == ir::kDouble) return Refuse("its result is double, and TreeEnsembleRegressor gives only float");
  if (forest.targets > 1 && IsSoftmaxOrLogistic(forest.transform)) {
    forest.transform = forest.transform == Transform::kSoftmax ? Transform::kLogistic : Transform::kSoftmax;
    b.host().Warn(
        "onnxruntime reads TreeEnsemble's post_transform 1 as LOGISTIC and 2 as SOFTMAX, and the standard the other "
        "way round; the result computes what onnxruntime did");
  }
  ASSIGN_OR_RETURN(Value* const scores, WriteLists(b, Cast(b, b.in(0), ir::kFloat), forest));
  return b.Replace(Cast(b, scores, type));
}

constexpr Lowering kLowerings[] = {
    {.ops = "TreeEnsembleRegressor",
     .lower = RegressorToEnsemble,
     .how = "TreeEnsemble, with the base values as one more tree and a copy of a tree for each vote in a leaf",
     .conditions = "With one target, each leaf has one vote; with MIN or MAX, at least one. A target that sums a base "
                   "value gets votes always or never",
     .domain = kMlDomain},
    {.ops = "TreeEnsembleClassifier",
     .lower = ClassifierToEnsemble,
     .how = "TreeEnsemble, then ArgMax or a threshold, and a look-up of the label",
     .conditions = "At least two classes. Of two, each gets votes always or never, and one score takes no PROBIT",
     .domain = kMlDomain},
    {.ops = "TreeEnsemble",
     .lower = EnsembleToRegressor,
     .how = "TreeEnsembleRegressor, with a chain of equalities for each test of membership",
     .conditions = "Not for double",
     .domain = kMlDomain},
};

}  // namespace

Lowerings MlLowerings() { return kLowerings; }

}  // namespace opshift
