// No sound rule introduces a fault, so these tests play the part of a broken one.
#include "absl/strings/str_cat.h"
#include "converter/check/check.h"
#include "gmock/gmock.h"
#include "ir/serde.h"
#include "onnx/defs/parser.h"

namespace opshift::check {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

Findings FindingsOf(std::string_view nodes) {
  const std::string text = absl::StrCat(R"(<ir_version: 10, opset_import: ["" : 21]>
      g (float[2] x, float[3] z) => (float[2] y) { )",
                                        nodes, " }");
  onnx::ModelProto proto;
  EXPECT_TRUE(onnx::OnnxParser(text.c_str()).Parse(proto).IsOK());
  return Examine(ir::FromProto(std::move(proto)), nullptr, CheckLevel::kFull).value();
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

}  // namespace
}  // namespace opshift::check
