#include "converter/rewrite/call_graph.h"

#include "absl/strings/str_cat.h"
#include "converter/analysis/schemas.h"
#include "ir/visit.h"

namespace opshift {
namespace {

struct Cost {
  int64_t nodes = 0;
  int depth = 0;
  bool open = false;
};

class CostWalk {
 public:
  CostWalk(const ir::Model& model, const CallGraph& calls)
      : model_(model), calls_(calls), costs_(model.functions.size()) {}

  // Counts the nodes that calls bring in, not the graph's own.
  Cost OfCalls(ir::Graph& graph, int depth) {
    Cost total;
    ir::ForEachNode(graph, [&](const ir::Node& node) {
      const int callee = status.ok() ? calls_.Callee(node) : -1;
      if (callee < 0) return;
      const Cost cost = OfFunction(callee, depth + 1);
      total.nodes = std::min(total.nodes + cost.nodes, CallGraph::kMaxExpansion + 1);
      total.depth = std::max(total.depth, cost.depth);
    });
    return total;
  }

  Cost OfFunction(int index, int depth) {
    ir::Function& function = *model_.functions[index];
    Cost& cost = costs_[index];
    if (cost.open) {
      status.Update(absl::InvalidArgumentError(absl::StrCat("function '", function.header.name(), "' is recursive")));
    } else if (cost.depth == 0 && depth <= CallGraph::kMaxDepth) {
      cost.open = true;
      cost = OfCalls(function.body, depth);
      ir::ForEachGraph(function.body,
                       [&](ir::Graph& graph) { cost.nodes += static_cast<int64_t>(graph.node_count()); });
      ++cost.depth;
    }
    if (std::max(depth, cost.depth) > CallGraph::kMaxDepth) {
      status.Update(absl::ResourceExhaustedError(absl::StrCat("function '", function.header.name(),
                                                              "' is in a chain of more than ", CallGraph::kMaxDepth,
                                                              " nested calls, which is the limit")));
    }
    return cost;
  }

  absl::Status status;

 private:
  const ir::Model& model_;
  const CallGraph& calls_;
  std::vector<Cost> costs_;
};

}  // namespace

CallGraph::CallGraph(const ir::Model& model) : model_(model) {
  for (size_t i = 0; i < model.functions.size(); ++i) {
    const onnx::FunctionProto& header = model.functions[i]->header;
    index_.try_emplace({CanonicalDomain(header.domain()), header.name(), header.overload()}, i);
  }
}

int CallGraph::Callee(const ir::Node& node) const {
  if (index_.empty()) return -1;
  const auto found = index_.find(std::tuple<std::string_view, std::string_view, std::string_view>(
      CanonicalDomain(node.domain()), node.op_type(), node.header.overload()));
  return found == index_.end() ? -1 : found->second;
}

absl::Status CallGraph::CheckLimits() const {
  if (index_.empty()) return absl::OkStatus();
  CostWalk walk(model_, *this);
  int64_t nodes = walk.OfCalls(*model_.graph, 0).nodes;
  for (size_t i = 0; i < model_.functions.size(); ++i)
    nodes = std::max(nodes, walk.OfFunction(static_cast<int>(i), 1).nodes);
  if (!walk.status.ok() || nodes <= kMaxExpansion) return walk.status;
  return absl::ResourceExhaustedError(
      absl::StrCat("the model's function calls expand to more than ", kMaxExpansion, " nodes, which is the limit"));
}

}  // namespace opshift
