// The promises of converter/opshift.h.
#include <fstream>
#include <future>

#include "absl/strings/str_cat.h"
#include "converter/opshift.h"
#include "gmock/gmock.h"
#include "onnx/defs/parser.h"

namespace opshift {
namespace {

namespace fs = std::filesystem;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

onnx::ModelProto Parse(int opset, std::string_view graph) {
  onnx::ModelProto model;
  const std::string text = absl::StrCat("<ir_version: 10, opset_import: [\"\" : ", opset, "]> ", graph);
  EXPECT_TRUE(onnx::OnnxParser(text.c_str()).Parse(model).IsOK());
  return model;
}

constexpr std::string_view kWithReference = R"(
    g (float[4] x) => (float[4] y) <float[4] w = ["location": "w.bin"]> { y = Add(x, w) })";
// The type int2 is new in opset 25. The mean is rewritten before the casts are refused.
constexpr std::string_view kWithInt2 = R"(
    g (float[2,3] x) => (float[2,3] y) {
        axes = Constant<value_ints = [1]>() mean = ReduceMean(x, axes)
        [narrow] small = Cast<to = 26>(x) wide = Cast<to = 1>(small) y = Add(wide, mean) })";

std::string Bytes(const fs::path& path) {
  std::ifstream file(path);
  return {std::istreambuf_iterator<char>(file), {}};
}

class Api : public ::testing::Test {
 protected:
  Api() { fs::create_directory(folder_); }
  ~Api() override { fs::remove_all(folder_); }

  const fs::path example_ = fs::canonical("examples/model.onnx");
  const fs::path folder_ = fs::path(::testing::TempDir()) / "api", output_ = folder_ / "m.onnx";
};

TEST_F(Api, ConvertVersionKeepsReferencesWithoutOpeningThem) {
  const onnx::ModelProto source = Parse(21, kWithReference);
  const onnx::ModelProto result = ConvertVersion(source, 22).value();
  EXPECT_EQ(result.opset_import(0).version(), 22);
  EXPECT_EQ(result.graph().SerializeAsString(), source.graph().SerializeAsString());
  EXPECT_EQ(ConvertVersion(source, 21).value().SerializeAsString(), source.SerializeAsString());
}

TEST_F(Api, ARefusalIsDataAndLeavesTheModelAsItWas) {
  const onnx::ModelProto source = Parse(25, kWithInt2);
  Model model = FromProto(source).value();
  const absl::Status status = Convert(model, {.target_opset = 13}).status();
  EXPECT_EQ(status, ConvertVersion(source, 13).status());
  EXPECT_TRUE(absl::IsFailedPrecondition(status));
  const Refusal refusal = GetRefusal(status).value();
  EXPECT_EQ(refusal.target_opset, 13);
  EXPECT_EQ(refusal.reachable_opset, 25);
  EXPECT_THAT(refusal.blockers, ::testing::Contains(::testing::Field(&Blocker::node, "narrow")));
  EXPECT_EQ(ToProto(model).value().SerializeAsString(), source.SerializeAsString());
  EXPECT_FALSE(GetRefusal(absl::FailedPreconditionError("another cause")));
}

TEST_F(Api, TheStepsGiveWhatOneCallGives) {
  ASSERT_TRUE(ConvertFile(example_, output_, {.target_opset = 21}).ok());
  const std::string expected = Bytes(output_);
  Model model = Load(example_).value();
  EXPECT_EQ(Convert(model, {.target_opset = 21}).value().opsets.at(0).from, 11);
  EXPECT_TRUE(Check(model).ok());
  EXPECT_TRUE(absl::IsAlreadyExists(Save(model, output_).status()));
  EXPECT_THAT(Save(model, output_, {.force = true}).value().data_files, ElementsAre("m.onnx.data"));
  EXPECT_EQ(Bytes(output_), expected);
}

TEST_F(Api, ToProtoReadsInlineWeightsFromTheFile) {
  ASSERT_TRUE(ConvertFile(example_, output_, {.external_data = ExternalData::kInline}).ok());
  const Model model = Load(output_).value();
  EXPECT_EQ(ToProto(model).value().SerializeAsString(), Bytes(output_));
  std::ofstream(output_, std::ios::app) << "changed";
  EXPECT_TRUE(absl::IsDataLoss(ToProto(model).status()));
  EXPECT_TRUE(absl::IsDataLoss(Save(model, folder_ / "other.onnx").status()));
}

TEST_F(Api, AMessageIsSavedOnlyWhereItsReferencesHold) {
  const Model model = FromProto(Parse(21, kWithReference)).value();
  EXPECT_TRUE(absl::IsNotFound(Save(model, output_).status()));
  EXPECT_TRUE(absl::IsAborted(Save(model, folder_ / "absent/m.onnx").status()));
  std::ofstream(folder_ / "w.bin") << "sixteen bytes...";
  EXPECT_EQ(Save(model, output_).value().data_action, DataAction::kShared);
}

TEST_F(Api, BadMessagesAreRefused) {
  EXPECT_TRUE(absl::IsInvalidArgument(ConvertVersion({}, 21).status()));
  onnx::ModelProto deep = Parse(21, kWithReference);
  onnx::GraphProto* graph = deep.mutable_graph();
  for (int depth = 0; depth < 500; ++depth) graph = graph->add_node()->add_attribute()->mutable_g();
  EXPECT_TRUE(absl::IsResourceExhausted(ConvertVersion(deep, 22).status()));
}

TEST_F(Api, SenselessOptionsAreRefused) {
  for (const Options& options : {Options{.target_opset = 0}, Options{.size_threshold = -1}, Options{.align = -4096},
                                 Options{.max_shard_size = -1}}) {
    EXPECT_TRUE(absl::IsOutOfRange(ConvertFile(example_, output_, options).status()));
  }
}

TEST_F(Api, CheckCanBeCancelledWhileItHashes) {
  std::ofstream(output_)
      << Parse(21, R"(g () => (uint8[1] w) <uint8[1] w = ["location": "w", "checksum": "0"]> {})").SerializeAsString();
  std::ofstream(folder_ / "w") << "w";
  EXPECT_TRUE(absl::IsCancelled(Check(Load(output_, {.cancelled = [] { return true; }}).value())));
}

TEST_F(Api, AnExceptionFromACallbackBecomesAStatus) {
  const Options options = {.progress = [](int64_t, int64_t) { throw std::runtime_error("from the callback"); }};
  EXPECT_THAT(ConvertFile(example_, output_, options).status().message(), HasSubstr("from the callback"));
  EXPECT_TRUE(fs::is_empty(folder_));
}

TEST_F(Api, ThreadsGiveTheSameBytesAndPrintNothing) {
  ::testing::internal::CaptureStdout();
  ::testing::internal::CaptureStderr();
  std::vector<std::future<std::string>> results;
  for (int i = 0; i < 8; ++i) {
    results.push_back(std::async(std::launch::async, [this, path = folder_ / absl::StrCat(i, ".onnx")] {
      // onnx's checker would warn of this operator on standard error.
      ConvertVersion(Parse(9, "g (float[1] x) => (float[1] y) { y = Scale(x) }"), 9).value();
      ConvertFile(example_, path, {.target_opset = 21, .external_data = ExternalData::kInline}).value();
      return Bytes(path);
    }));
  }
  for (const auto& result : results) result.wait();
  EXPECT_EQ(::testing::internal::GetCapturedStderr() + ::testing::internal::GetCapturedStdout(), "");
  for (auto& result : results) EXPECT_EQ(result.get(), Bytes(folder_ / "0.onnx"));
}

}  // namespace
}  // namespace opshift
