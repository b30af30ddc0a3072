// Times the four stages of a conversion, at several numbers of nodes.
#include <unistd.h>

#include <filesystem>
#include <optional>

#include "absl/strings/str_cat.h"
#include "benchmark/benchmark.h"
#include "converter/opshift.h"

namespace opshift {
namespace {

template <typename T>
T OrDie(absl::StatusOr<T> result) {
  return std::move(result).value();
}

// A chain at opset 11 in which half the nodes change on the way to 21.
onnx::ModelProto Chain(int64_t nodes) {
  onnx::ModelProto model;
  model.set_ir_version(6);
  model.add_opset_import()->set_version(11);
  onnx::GraphProto& graph = *model.mutable_graph();
  graph.set_name("chain");
  for (const auto& [value, index] : {std::pair(graph.add_input(), int64_t{0}), std::pair(graph.add_output(), nodes)}) {
    value->set_name(absl::StrCat("x", index));
    value->mutable_type()->mutable_tensor_type()->set_elem_type(onnx::TensorProto::FLOAT);
    value->mutable_type()->mutable_tensor_type()->mutable_shape()->add_dim()->set_dim_param("n");
  }
  constexpr const char* kOperators[] = {"Unsqueeze", "Relu", "ReduceMean", "Tanh"};
  for (int64_t index = 0; index < nodes; ++index) {
    onnx::NodeProto& node = *graph.add_node();
    node.set_op_type(kOperators[index % std::size(kOperators)]);
    node.add_input(absl::StrCat("x", index));
    node.add_output(absl::StrCat("x", index + 1));
    const auto add_attribute = [&node](const char* name, onnx::AttributeProto::AttributeType type) {
      onnx::AttributeProto* attribute = node.add_attribute();
      attribute->set_name(name);
      attribute->set_type(type);
      return attribute;
    };
    if (index % 2 == 0) add_attribute("axes", onnx::AttributeProto::INTS)->add_ints(1);
    if (node.op_type() == "ReduceMean") add_attribute("keepdims", onnx::AttributeProto::INT)->set_i(0);
  }
  return model;
}

// The chain as a temporary file.
class Stage : public benchmark::Fixture {
 public:
  void SetUp(benchmark::State& state) override {
    OrDie(Save(OrDie(FromProto(Chain(state.range(0)))), path_, {.force = true}));
    state.SetComplexityN(state.range(0));
  }
  void TearDown(benchmark::State& state) override {
    state.SetItemsProcessed(state.iterations() * state.range(0));
    std::filesystem::remove(path_);
  }

 protected:
  const std::filesystem::path path_ =
      std::filesystem::temp_directory_path() / absl::StrCat("opshift-stages-", getpid(), ".onnx");
};

// Loading and converting leave out freeing the model, as the command line does.
BENCHMARK_DEFINE_F(Stage, Load)(benchmark::State& state) {
  std::optional<Model> model;
  for (auto _ : state) {
    model = OrDie(Load(path_));
    state.PauseTiming();
    model.reset();
    state.ResumeTiming();
  }
}

// This includes the copy that keeps the model as it was after a refusal, which ConvertFile does not need.
BENCHMARK_DEFINE_F(Stage, Convert)(benchmark::State& state) {
  std::optional<Model> model;
  for (auto _ : state) {
    state.PauseTiming();
    model = OrDie(Load(path_));
    state.ResumeTiming();
    OrDie(Convert(*model, {.target_opset = 21}));
  }
}

BENCHMARK_DEFINE_F(Stage, Check)(benchmark::State& state) {
  const Model model = OrDie(Load(path_));
  for (auto _ : state) {
    if (const absl::Status status = Check(model); !status.ok()) state.SkipWithError(status.ToString());
  }
}

BENCHMARK_DEFINE_F(Stage, Save)(benchmark::State& state) {
  const Model model = OrDie(Load(path_));
  const std::filesystem::path output = path_.string() + ".out";
  for (auto _ : state) {
    OrDie(Save(model, output));
    state.PauseTiming();
    std::filesystem::remove(output);
    state.ResumeTiming();
  }
}

void Sizes(benchmark::Benchmark* stage) {
  stage->RangeMultiplier(10)
      ->Range(1'000, 100'000)
      ->Unit(benchmark::kMillisecond)
      ->UseRealTime()
      ->Complexity(benchmark::oN);
}

BENCHMARK_REGISTER_F(Stage, Load)->Apply(Sizes);
BENCHMARK_REGISTER_F(Stage, Convert)->Apply(Sizes);
BENCHMARK_REGISTER_F(Stage, Check)->Apply(Sizes);
BENCHMARK_REGISTER_F(Stage, Save)->Apply(Sizes);

}  // namespace
}  // namespace opshift

BENCHMARK_MAIN();
