#include "converter/check/structure.h"

#include <algorithm>
#include <tuple>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "converter/check/view.h"
#include "ir/status_macros.h"
#include "onnx/checker.h"

namespace opshift::check {
namespace {

namespace checker = onnx::checker;
using google::protobuf::RepeatedPtrField;
using Imports = std::unordered_map<std::string, int>;

class CallMeter {
 public:
  explicit CallMeter(const onnx::ModelProto& model) {
    for (const onnx::FunctionProto& function : model.functions()) {
      callees_.try_emplace({function.domain(), function.name(), function.overload()}, Callee{&function});
    }
  }

  struct Cost {
    int64_t own_nodes = 0;
    int64_t called_nodes = 0;
    int depth = 0;
  };

  absl::Status Add(const RepeatedPtrField<onnx::NodeProto>& nodes, int depth, Cost& cost) {
    absl::Status status;
    ForEachNode(nodes, [&](const onnx::NodeProto& node) {
      ++cost.own_nodes;
      const auto found = callees_.find(Key(node.domain(), node.op_type(), node.overload()));
      if (status.ok() && found != callees_.end()) status = AddCall(found->second, depth + 1, cost);
    });
    return status;
  }

 private:
  using Key = std::tuple<std::string_view, std::string_view, std::string_view>;

  struct Callee {
    const onnx::FunctionProto* function;
    bool started = false;
    std::optional<Cost> cost;
  };

  absl::Status AddCall(Callee& callee, int depth, Cost& caller) {
    const std::string& name = callee.function->name();
    if (depth + callee.cost.value_or(Cost()).depth > kMaxCallDepth) {
      return absl::ResourceExhaustedError(
          absl::StrCat("function calls nest more than ", kMaxCallDepth, " deep at '", name, "'"));
    }
    if (!callee.cost) {
      if (std::exchange(callee.started, true)) {
        return absl::InvalidArgumentError(absl::StrCat("function '", name, "' is recursive"));
      }
      Cost cost;
      RETURN_IF_ERROR(Add(callee.function->node(), depth, cost));
      for (const onnx::AttributeProto& attribute : callee.function->attribute_proto()) {
        RETURN_IF_ERROR(Add(attribute.g().node(), depth, cost));
      }
      callee.cost = cost;
    }
    caller.called_nodes += callee.cost->own_nodes + callee.cost->called_nodes;
    caller.depth = std::max(caller.depth, callee.cost->depth + 1);
    if (caller.called_nodes <= kMaxNodesFromCalls) return absl::OkStatus();
    return absl::ResourceExhaustedError(
        absl::StrCat("function calls expand to more than ", kMaxNodesFromCalls, " nodes at '", name, "'"));
  }

  absl::flat_hash_map<Key, Callee> callees_;
};

// The checker's complaint on one line; empty if it has none.
std::string Complaint(absl::FunctionRef<void()> check) {
  try {
    check();
    return "";
  } catch (const std::runtime_error& error) {
    return absl::StrJoin(absl::StrSplit(error.what(), absl::ByAnyChar(" \n"), absl::SkipEmpty()), " ");
  }
}

// check_model gives each function a copy of every domain in the model, which is quadratic when each has its own.
void CheckFunctions(const onnx::ModelProto& view, checker::CheckerContext context, std::vector<Fault>& faults) {
  checker::check_function_call_cycles(view);
  Imports all = context.get_opset_imports();
  for (const onnx::FunctionProto& function : view.functions()) {
    Imports relevant;
    for (const onnx::OperatorSetIdProto& import : function.opset_import()) {
      relevant.insert(*all.try_emplace(import.domain(), static_cast<int>(import.version())).first);
    }
    context.set_opset_imports(std::move(relevant));
    context.set_skip_opset_compatibility_check(false);
    const std::string complaint = Complaint([&] { checker::check_function(function, context, {}); });
    if (complaint.empty()) continue;
    // If this passes, the function only imports another opset than the model does.
    context.set_skip_opset_compatibility_check(true);
    checker::check_function(function, context, {});
    faults.push_back(
        {Fault::kIrregular, function.name(), complaint, absl::StrCat("function '", function.name(), "': ", complaint)});
  }
}

void CheckModel(const onnx::ModelProto& view, std::vector<Fault>& faults) {
  onnx::ModelProto header;
  header.set_ir_version(view.ir_version());
  header.mutable_graph()->set_name("empty");
  Imports imports;
  if (view.ir_version() < 3) imports[""] = 1;
  for (const onnx::OperatorSetIdProto& import : view.opset_import()) {
    imports[import.domain()] = static_cast<int>(import.version());
    if (import.domain() != kUncheckedDomain) *header.add_opset_import() = import;
  }
  checker::check_model(header);

  checker::CheckerContext context;
  context.set_ir_version(static_cast<int>(view.ir_version()));
  context.set_opset_imports(std::move(imports));
  // This spares only the declarations of inputs and outputs, which the view has judged one by one.
  context.set_is_main_graph(false);
  checker::check_graph(view.graph(), context, {});
  if (view.ir_version() >= 8) CheckFunctions(view, context, faults);
}

}  // namespace

absl::Status CheckCallLimits(const onnx::ModelProto& view) {
  if (view.functions().empty()) return absl::OkStatus();
  CallMeter::Cost cost;
  return CallMeter(view).Add(view.graph().node(), 0, cost);
}

void CheckStructure(const onnx::ModelProto& view, std::vector<Fault>& faults) {
  const std::string complaint = Complaint([&] { CheckModel(view, faults); });
  if (!complaint.empty()) faults.push_back({Fault::kMalformed, "", complaint, complaint});
}

}  // namespace opshift::check
