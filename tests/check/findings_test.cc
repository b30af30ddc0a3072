// What the command line cannot show: faults that a conversion introduced, and batches of any size.
#include "absl/strings/str_cat.h"
#include "converter/check/check.h"
#include "gmock/gmock.h"
#include "ir/serde.h"
#include "onnx/defs/parser.h"

namespace opshift::check {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

Findings FindingsOf(std::string_view nodes, size_t batch_size = 100) {
  const std::string text = absl::StrCat(R"(<ir_version: 10, opset_import: ["" : 21, "other" : 1]>
      g (float[2] x, float[3] z, bool c) => (float[2] y) <int64[1] three = {3}, float[5] declared> { )",
                                        nodes, " }");
  onnx::ModelProto proto;
  EXPECT_TRUE(onnx::OnnxParser(text.c_str()).Parse(proto).IsOK());
  return Examine(ir::FromProto(std::move(proto)), nullptr, CheckLevel::kFull, batch_size).value();
}

absl::StatusOr<std::vector<std::string>> Verdict(std::string_view source, std::string_view result) {
  return Judge(FindingsOf(result), FindingsOf(source));
}

TEST(Judge, AFaultThatTheSourceLackedIsOurs) {
  for (const std::string_view result :
       {"y = Add(x, z)", "y = Add(x)", "y = Neg<axis = 1>(x)", "y = Upsample(x, x)", "y__1 = Add(x, z) y = Neg(x)"}) {
    const absl::Status status = Verdict("y = Neg(x)", result).status();
    EXPECT_TRUE(absl::IsInternal(status)) << result << ": " << status;
  }
}

TEST(Judge, AnInheritedFaultIsAWarning) {
  EXPECT_THAT(Verdict("[sum] y = Add(x, z)", "[sum] y = Sum(x, z)").value(), ElementsAre(HasSubstr("'sum'")));
}

TEST(Judge, AFaultIsInheritedThroughAnyOutputOfItsNode) {
  EXPECT_THAT(Verdict("[both] a, y = Split<num_outputs = 2>(z)", "a = Neg(x) y = Neg(z)").value(),
              ElementsAre(HasSubstr("'y'")));
}

TEST(Judge, AnInheritedFaultDoesNotExcuseAnother) {
  for (const std::string_view old_fault : {"a = Add(x, z)", "a = SimplifiedLayerNormalization(x, x)"}) {
    const absl::Status status =
        Verdict(absl::StrCat(old_fault, " y = Add(x, x)"), absl::StrCat(old_fault, " y = Add(x, z)")).status();
    EXPECT_TRUE(absl::IsInternal(status)) << old_fault << ": " << status;
    EXPECT_THAT(status.message(), HasSubstr("'y'"));
  }
}

TEST(Judge, AMalformedSourceIsBadInput) {
  EXPECT_TRUE(absl::IsInvalidArgument(Verdict("y = Add(x)", "y = Add(x)").status()));
}

TEST(Examine, FindingsDoNotDependOnTheBatchSize) {
  const auto choice = [](std::string_view nodes) {
    return absl::StrCat("If(c) <then_branch = a () => (o) { ", nodes, " }, else_branch = b () => (o) { o = Neg(x) }>");
  };
  const std::pair<std::string, std::string_view> cases[] = {
      {"a = Neg(x) b = Neg(z) y = Add(a, x)", ""},
      {"a = Neg(x) b = Neg(z) y = Add(a, b)", "Incompatible dimensions"},
      {"a = Neg(z) b = Neg(a) y = Neg(b)", "(3) vs (2)"},
      {"a = Neg(x) declared = Neg(a) y = Neg(x)", "(2) vs (5)"},
      {"a = Neg(z) y = Reshape(a, three)", "(3) vs (2)"},
      {"s = Constant<value_ints = [3]>() a = Neg(z) y = Reshape(a, s)", "(3) vs (2)"},
      {"s = Constant<value = int64[1] {2}>() a = Reshape(x, s) y = Reshape(a, s)", ""},
      {"a = Neg(x) b = Neg(a) a = Neg(x) y = Neg(x)", "static assignment"},
      {"a = Neg(x) three = Neg(a) y = Neg(x)", "static assignment"},
      {"a = Neg(declared) declared = Neg(x) y = Neg(x)", "topologically"},
      {"a = Neg(x) b = Neg(a)", "graph output 'y'"},
      {"t = Neg(x) u = Neg(z) y = " + choice("o = Neg(t)"), ""},
      {"t = Neg(x) u = Neg(z) y = " + choice("o = Add(t, u)"), "Incompatible dimensions"},
      {"t = Neg(x) u = Neg(z) y = " + choice("u = Neg(x) o = Neg(x)"), "static assignment"},
      {"a = Add(x, z) b = other.Op(x) y = Neg(x)", "Incompatible dimensions"},
      {"b = other.Op(x) a = Neg(b) y = Add(x, z)", ""},  // As in onnx, which is silent after an unknown operator.
  };
  for (const auto& [nodes, cause] : cases) {
    const std::vector<Fault> whole = FindingsOf(nodes).faults;
    EXPECT_EQ(whole.size(), cause.empty() ? 0 : 1) << nodes << Describe(whole);
    EXPECT_THAT(Describe(whole), HasSubstr(cause)) << nodes;
    for (const size_t size : {1, 2}) EXPECT_EQ(Describe(FindingsOf(nodes, size).faults), Describe(whole)) << nodes;
  }
}

}  // namespace
}  // namespace opshift::check
