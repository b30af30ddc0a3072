#include "ir/graph.h"

#include "gmock/gmock.h"
#include "ir/names.h"
#include "ir/serde.h"
#include "onnx/defs/parser.h"

namespace opshift::ir {
namespace {

using ::testing::ElementsAre;

Model Parse(const char* text) {
  onnx::ModelProto proto;
  const auto status = onnx::OnnxParser::Parse(proto, text);
  EXPECT_TRUE(status.IsOK()) << status.ErrorMessage();
  return FromProto(std::move(proto));
}

std::vector<std::string> Operators(const Graph& graph) {
  std::vector<std::string> operators;
  for (const Node* node = graph.first(); node; node = node->next()) operators.push_back(node->op_type());
  return operators;
}

constexpr char kBranches[] = R"(
    <ir_version: 8, opset_import: ["" : 17]>
    g (float[2] x, bool c) => (float[2] y) {
      a__1 = Relu(x)
      y = If(c) <then_branch = t () => (float[2] r) { r = Add(x, a__1) },
                 else_branch = e () => (float[2] r) { b__2 = Neg(x)  r = Abs(b__2) }>
    })";

TEST(Graph, NestedNodesUseOuterValues) {
  const Model model = Parse(kBranches);
  EXPECT_EQ(model.graph->inputs()[0]->uses().size(), 3);
  const auto branches = model.graph->last()->subgraphs();
  EXPECT_EQ(branches[0]->first()->input(1), model.graph->first()->output(0));
  EXPECT_NE(branches[0]->outputs()[0], branches[1]->outputs()[0]);
}

TEST(Graph, RemovingANodeGivesUpTheUsesOfItsSubgraphs) {
  const Model model = Parse(kBranches);
  model.graph->Remove(model.graph->last());
  ASSERT_EQ(model.graph->inputs()[0]->uses().size(), 1);
  EXPECT_EQ(model.graph->inputs()[0]->uses()[0].node, model.graph->first());
  EXPECT_FALSE(model.graph->outputs()[0]->is_defined());
}

TEST(Graph, AReplacementTakesOverTheValueAndItsUses) {
  const Model model = Parse(kBranches);
  Node* old = model.graph->first();
  Value* value = old->output(0);
  Node* node = model.graph->Insert(old);
  node->header.set_op_type("Tanh");
  node->SetInput(0, old->input(0));
  node->SetOutput(0, value);
  model.graph->Remove(old);
  EXPECT_THAT(Operators(*model.graph), ElementsAre("Tanh", "If"));
  EXPECT_EQ(value->producer(), node);
  EXPECT_EQ(value->uses().size(), 1);
  EXPECT_EQ(model.graph->node_count(), 2);
}

TEST(NameSource, AvoidsNamesOfEveryScope) {
  NameSource names(Parse(kBranches));
  EXPECT_EQ(names.Fresh("b"), "b__3");
  EXPECT_EQ(names.Fresh("b__3"), "b__4");
}

TEST(Tensor, SizesRoundUpAndRejectOverflow) {
  const auto bytes = [](DataType type, std::vector<int64_t> dims) {
    onnx::TensorProto proto;
    proto.set_data_type(type);
    proto.mutable_dims()->Assign(dims.begin(), dims.end());
    return Tensor(proto).byte_size();
  };
  EXPECT_EQ(bytes(kInt4, {5}), 3);
  EXPECT_EQ(bytes(kUint2, {5}), 2);
  EXPECT_EQ(bytes(kComplex128, {}), 16);
  EXPECT_EQ(bytes(kFloat, {int64_t{1} << 40, int64_t{1} << 40, 0}), 0);
  EXPECT_EQ(bytes(kFloat, {int64_t{1} << 40, int64_t{1} << 40}), std::nullopt);
  EXPECT_EQ(bytes(kFloat, {-1}), std::nullopt);
  EXPECT_EQ(bytes(kString, {1}), std::nullopt);
}

TEST(DataType, MatchesTheProtobufEnum) {
  ASSERT_EQ(kDataTypeCount, onnx::TensorProto::DataType_ARRAYSIZE);
  for (int type = kFloat; type < kDataTypeCount; ++type) {
    EXPECT_STRCASEEQ(std::string(Info(type).name).c_str(), onnx::TensorProto::DataType_Name(type).c_str());
  }
}

}  // namespace
}  // namespace opshift::ir
