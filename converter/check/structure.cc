#include "converter/check/structure.h"

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "converter/check/view.h"
#include "onnx/checker.h"

namespace opshift::check {
namespace {

namespace checker = onnx::checker;
using Imports = std::unordered_map<std::string, int>;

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

checker::CheckerContext ContextOf(const onnx::ModelProto& view) {
  Imports imports;
  if (view.ir_version() < 3) imports[""] = 1;
  for (const onnx::OperatorSetIdProto& import : view.opset_import()) {
    imports[import.domain()] = static_cast<int>(import.version());
  }
  checker::CheckerContext context;
  context.set_ir_version(static_cast<int>(view.ir_version()));
  context.set_opset_imports(std::move(imports));
  // This spares only the declarations of inputs and outputs, which the view has judged one by one.
  context.set_is_main_graph(false);
  return context;
}

void CheckHeader(const onnx::ModelProto& view) {
  onnx::ModelProto header;
  header.set_ir_version(view.ir_version());
  header.mutable_graph()->set_name("empty");
  for (const onnx::OperatorSetIdProto& import : view.opset_import()) {
    if (import.domain() != kUncheckedDomain) *header.add_opset_import() = import;
  }
  checker::check_model(header);
}

bool Passes(const std::string& complaint, std::vector<Fault>& faults) {
  if (!complaint.empty()) faults.push_back({Fault::kMalformed, "", complaint, complaint});
  return complaint.empty();
}

}  // namespace

bool CheckFrame(const onnx::ModelProto& view, std::vector<Fault>& faults) {
  const std::string complaint = Complaint([&] {
    CheckHeader(view);
    const checker::CheckerContext context = ContextOf(view);
    checker::check_graph(view.graph(), context, {});
    if (view.ir_version() >= 8) CheckFunctions(view, context, faults);
  });
  return Passes(complaint, faults);
}

bool CheckBatch(const onnx::ModelProto& view, const std::vector<std::string_view>& earlier,
                std::vector<Fault>& faults) {
  checker::LexicalScopeContext outer;
  for (const std::string_view name : earlier) outer.add(std::string(name));
  return Passes(Complaint([&] { checker::check_graph(view.graph(), ContextOf(view), outer); }), faults);
}

bool CheckOutputs(const onnx::GraphProto& frame, const Scope& scope, std::vector<Fault>& faults) {
  for (const onnx::ValueInfoProto& output : frame.output()) {
    if (!scope.Defines(output.name()))
      return Passes(absl::StrCat("nothing defines the graph output '", output.name(), "'"), faults);
  }
  return true;
}

}  // namespace opshift::check
