#include "converter/check/check.h"

#include <algorithm>
#include <future>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_cat.h"
#include "converter/check/aftermath.h"
#include "converter/check/inference.h"
#include "converter/check/scope.h"
#include "converter/check/structure.h"
#include "converter/check/tensors.h"
#include "converter/check/view.h"
#include "converter/rewrite/call_graph.h"
#include "ir/names.h"
#include "ir/status_macros.h"
#include "onnx/defs/schema.h"

namespace opshift::check {
namespace {

constexpr size_t kMaxDescribedFaults = 10;

const Fault* FirstMalformed(const Findings& findings) {
  const auto found = std::ranges::find(findings.faults, Fault::kMalformed, &Fault::kind);
  return found == findings.faults.end() ? nullptr : &*found;
}

absl::Status RunLibonnx(const ir::Model& model, const ir::TensorReader& reader, CheckLevel level, size_t batch_size,
                        Findings& findings) {
  ViewBuilder builder(model, reader, findings.faults);
  onnx::ModelProto view;
  RETURN_IF_ERROR(builder.AddFrame(view));
  onnx::GraphProto& graph = *view.mutable_graph();
  google::protobuf::RepeatedPtrField<onnx::ValueInfoProto> outputs;
  outputs.Swap(graph.mutable_output());
  if (!CheckFrame(view, findings.faults)) return absl::OkStatus();
  outputs.Swap(graph.mutable_output());

  // The frame's tensors and values stay where they are when it moves out of the view.
  Scope scope(graph, model.graph->node_count());
  std::optional<Inference> inference;
  if (level == CheckLevel::kFull && !inference.emplace(view, findings).Run()) inference.reset();
  const onnx::GraphProto frame = std::move(graph);

  // Each batch costs a pass over the functions and the imports.
  batch_size = std::max<size_t>(batch_size, view.opset_import_size() / 4);
  for (const onnx::FunctionProto& function : view.functions()) batch_size += 1 + function.node_size();
  while (builder.has_more_nodes()) {
    graph.Clear();
    graph.set_name(frame.name());
    RETURN_IF_ERROR(builder.AddNodes(batch_size, graph));
    if (!CheckBatch(view, scope.Enter(graph), findings.faults)) return absl::OkStatus();
    if (!inference) continue;
    scope.Introduce(graph);
    inference->Run();
    if (builder.has_more_nodes()) scope.Learn(graph);
  }
  CheckOutputs(frame, scope, findings.faults);
  return absl::OkStatus();
}

// Which faults of a result the source accounts for.
class Inheritance {
 public:
  explicit Inheritance(const Findings& source) : unjudged_(source.unjudged) {
    for (const Fault& fault : source.faults) {
      subjects_.emplace(fault.kind, fault.subject);
      causes_.insert(fault.cause);
      any_inference_fault_ |= fault.kind == Fault::kInference;
    }
  }

  bool Covers(const Fault& fault) const {
    if (fault.kind == Fault::kMalformed) return false;
    if (subjects_.contains(std::pair<Fault::Kind, std::string_view>(fault.kind, fault.subject))) return true;
    if (fault.kind == Fault::kInference && unjudged_.contains(fault.subject)) return true;
    // A node that a rewrite or inlining made stands for one of the source, but its name does not say which.
    if (!fault.subject.empty() && ir::NameSource::Stem(fault.subject) == fault.subject) return false;
    return causes_.contains(fault.cause) || (fault.kind == Fault::kInference && any_inference_fault_);
  }

 private:
  const absl::flat_hash_set<std::string>& unjudged_;
  absl::flat_hash_set<std::pair<Fault::Kind, std::string_view>> subjects_;
  absl::flat_hash_set<std::string_view> causes_;
  bool any_inference_fault_ = false;
};

}  // namespace

void PrepareSchemas() { onnx::OpSchemaRegistry::Schema("Identity"); }

absl::StatusOr<Findings> Examine(const ir::Model& model, const io::Source* source, CheckLevel level,
                                 size_t batch_size) {
  Findings findings;
  if (level == CheckLevel::kNone) return findings;
  RETURN_IF_ERROR(CallGraph(model).CheckLimits());
  RETURN_IF_ERROR(CheckTensors(model, source, findings.faults));
  if (FirstMalformed(findings)) return findings;
  // glibc gives a new thread a heap of its own. In the caller's, which loading has left full of holes, each of
  // libonnx's many small allocations misses the cache.
  const ir::TensorReader& reader = source ? *source : ir::MemoryOnlyReader();
  RETURN_IF_ERROR(std::async([&] { return RunLibonnx(model, reader, level, batch_size, findings); }).get());
  AddAftermath(model, findings);
  return findings;
}

std::string Describe(const std::vector<Fault>& faults) {
  if (faults.size() == 1) return absl::StrCat(" ", faults[0].message);
  std::string text;
  for (size_t i = 0; i < std::min(faults.size(), kMaxDescribedFaults); ++i) {
    absl::StrAppend(&text, "\n  ", faults[i].message);
  }
  if (faults.size() > kMaxDescribedFaults)
    absl::StrAppend(&text, "\n  and ", faults.size() - kMaxDescribedFaults, " more");
  return text;
}

absl::StatusOr<std::vector<std::string>> Judge(const Findings& result, const Findings& source) {
  if (const Fault* malformed = FirstMalformed(source); malformed && FirstMalformed(result)) {
    return absl::InvalidArgumentError(absl::StrCat("the model is not valid ONNX: ", malformed->message,
                                                   "; to convert it all the same, use --check none"));
  }
  // Inference never ran on a malformed source that the conversion happened to mend.
  const bool source_inferred = !FirstMalformed(source);
  const Inheritance inheritance(source);
  std::vector<Fault> introduced, irregular, inference;
  for (const Fault& fault : result.faults) {
    const bool inherited = inheritance.Covers(fault) || (fault.kind == Fault::kInference && !source_inferred);
    (!inherited ? introduced : fault.kind == Fault::kInference ? inference : irregular).push_back(fault);
  }
  if (!introduced.empty()) {
    return absl::InternalError(absl::StrCat(
        "the converted model fails a check that its source passed, which is a bug in opshift:", Describe(introduced),
        "\nIf the source's shapes contradict each other where its own opset does not look, --check basic converts "
        "it."));
  }
  std::vector<std::string> warnings;
  for (const auto& [check, faults] :
       {std::pair("the ONNX checker", &irregular), {"strict shape inference", &inference}}) {
    if (faults->empty()) continue;
    warnings.push_back(absl::StrCat("the source fails ", check,
                                    ", and so does the result; runtimes may reject it: ", faults->front().message,
                                    faults->size() > 1 ? absl::StrCat(" (and ", faults->size() - 1, " more)") : ""));
  }
  return warnings;
}

}  // namespace opshift::check
