// Fails, cancels and kills a conversion at each of its calls to the file system.
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <fstream>
#include <map>
#include <set>

#include "absl/strings/str_cat.h"
#include "converter/pipeline.h"
#include "gmock/gmock.h"
#include "tests/io/watched_files.h"

// The linker routes the library's reads and writes through these, and a signal "interrupts" every other one.
extern "C" {
ssize_t __real_pread(int, void*, size_t, off_t);
ssize_t __real_pwrite(int, const void*, size_t, off_t);

static bool Interrupt() {
  thread_local bool interrupted = false;
  interrupted = !interrupted;
  if (interrupted) errno = EINTR;
  return interrupted;
}
ssize_t __wrap_pread(int file, void* bytes, size_t size, off_t at) {
  return Interrupt() ? -1 : __real_pread(file, bytes, size, at);
}
ssize_t __wrap_pwrite(int file, const void* bytes, size_t size, off_t at) {
  return Interrupt() ? -1 : __real_pwrite(file, bytes, size, at);
}
}

namespace opshift::io {
namespace {

namespace fs = std::filesystem;
using ::testing::Contains;
using ::testing::Field;
using ::testing::HasSubstr;
using ::testing::Not;

constexpr int kTensorBytes = 70'000;  // Enough to be copied in the kernel.
constexpr int kOldIr = 9, kNewIr = 10;

std::string ReadFile(const Path& path) {
  std::ostringstream bytes;
  bytes << std::ifstream(path).rdbuf();
  return bytes.str();
}

// Two tensors, whose bytes follow from `seed`.
std::string Weights(int seed) {
  std::string bytes(2 * kTensorBytes, '\0');
  for (size_t i = 0; i < bytes.size(); i += 97) bytes[i] = static_cast<char>(i % 251 + seed);
  return bytes;
}

// `second` may equal `first`.
void WriteModel(const Path& path, int seed, const std::string& first, const std::string& second) {
  onnx::ModelProto model;
  model.set_ir_version(kOldIr);
  model.add_opset_import()->set_version(19);
  model.mutable_graph()->set_name("g");
  for (int i = 0; i < 2; ++i) {
    const std::string& location = i == 0 ? first : second;
    onnx::TensorProto& tensor = *model.mutable_graph()->add_initializer();
    tensor.set_name(absl::StrCat("w", i));
    tensor.set_data_type(onnx::TensorProto::UINT8);
    tensor.add_dims(kTensorBytes);
    tensor.set_data_location(onnx::TensorProto::EXTERNAL);
    for (const auto& [key, value] : std::map<std::string, std::string>{{"location", location},
                                                                       {"offset", absl::StrCat(i * kTensorBytes)},
                                                                       {"length", absl::StrCat(kTensorBytes)}}) {
      onnx::StringStringEntryProto& entry = *tensor.add_external_data();
      entry.set_key(key);
      entry.set_value(value);
    }
    std::ofstream(path.parent_path() / location) << Weights(seed);
  }
  std::ofstream(path) << model.SerializeAsString();
}

// What a loader finds at the path: "nothing", "old", "new" or "damaged".
std::string StateOf(const Path& path, int old_seed) {
  if (!fs::exists(path)) return "nothing";
  onnx::ModelProto model;
  if (!model.ParseFromString(ReadFile(path))) return "damaged";
  std::string weights;
  for (const onnx::TensorProto& tensor : model.graph().initializer()) {
    std::map<std::string, std::string> keys;
    for (const auto& entry : tensor.external_data()) keys[entry.key()] = entry.value();
    if (keys.empty()) {
      weights += tensor.raw_data();
      continue;
    }
    const std::string data = ReadFile(path.parent_path() / keys["location"]);
    weights += data.substr(std::min(data.size(), std::stoul(keys["offset"])), std::stoul(keys["length"]));
  }
  if (model.ir_version() == kOldIr && weights == Weights(old_seed)) return "old";
  return model.ir_version() == kNewIr && weights == Weights(0) ? "new" : "damaged";
}

struct Scenario {
  enum Before { kNothing, kSameData, kOtherData, kOtherShards, kInPlace };

  std::string name;
  Before before;
  ExternalData mode;
  int64_t max_shard_size = 0;
  bool sync = false;
};

class Conversion : public ::testing::Test {
 protected:
  void SetUp() override { Reset(); }

  void Reset() {
    fs::remove_all(root_);
    fs::create_directories(root_ / "in");
    fs::create_directories(folder_);
    WriteModel(input_, 0, "w.bin", "w.bin");
    if (scenario_.before == Scenario::kOtherShards) {
      WriteModel(output_, old_seed(), "m.onnx.data.00001", "m.onnx.data.00002");
    } else if (scenario_.before != Scenario::kNothing) {
      WriteModel(output_, old_seed(), "m.onnx.data", "m.onnx.data");
    }
    files_.calls.clear();
  }

  absl::StatusOr<Report> Convert() {
    Options options = {.ir_version = kNewIr,
                       .external_data = scenario_.mode,
                       .max_shard_size = scenario_.max_shard_size,
                       .force = true,
                       .sync = scenario_.sync};
    options.cancelled = [this] { return cancelled_.load(); };
    options.progress = [this](int64_t done, int64_t total) {
      EXPECT_LE(done, total);
      if (done == total) finished_bytes_ = total;
    };
    return ConvertFile(scenario_.before == Scenario::kInPlace ? output_ : input_, output_, options, {.files = &files_});
  }

  // Runs `fault` in place of the `index`th call of one of these kinds, and of those after it if it `lasts`.
  void Inject(std::set<std::string> actions, int index, bool lasts, std::function<absl::Status()> fault) {
    struck_ = false;
    files_.hook = [=, this](const Call& call) mutable {
      if (!actions.contains(call.action) || index-- > 0 || (struck_ && !lasts)) return absl::OkStatus();
      struck_ = true;
      return fault();
    };
  }

  std::map<std::string, size_t> Folder() const {
    std::map<std::string, size_t> hashes;
    for (const auto& entry : fs::recursive_directory_iterator(folder_)) {
      hashes[entry.path()] = entry.is_directory() ? 0 : std::hash<std::string>()(ReadFile(entry.path()));
    }
    return hashes;
  }

  int old_seed() const {
    return scenario_.before == Scenario::kOtherData || scenario_.before == Scenario::kOtherShards;
  }
  std::string State() const { return StateOf(output_, old_seed()); }
  static auto Did(const std::string& action) { return Contains(Field(&Call::action, action)); }

  Scenario scenario_ = {.before = Scenario::kNothing, .mode = ExternalData::kAuto};
  const Path root_ = fs::canonical(::testing::TempDir()) / "faults", folder_ = root_ / "out";
  Path input_ = root_ / "in/m.onnx", output_ = folder_ / "m.onnx";
  WatchedFiles files_;
  bool struck_ = false;
  std::atomic<bool> cancelled_ = false;
  std::atomic<int64_t> finished_bytes_ = 0;
};

class EachCall : public Conversion, public ::testing::WithParamInterface<Scenario> {
 protected:
  EachCall() { scenario_ = GetParam(); }

  const std::set<std::string> writes_ = {"lock", "create", "write", "resize", "close", "sync", "rename", "copy"};
  const std::set<std::string> changes_ = {"lock", "create", "write", "resize", "close",
                                          "sync", "rename", "copy",  "remove"};
};

TEST_P(EachCall, AFailureChangesNothingOrLeavesTheNewModel) {
  for (const bool lasts : {false, true}) {
    int failures = 0;
    for (int index = 0; index == 0 || struck_; ++index) {
      SCOPED_TRACE(absl::StrCat("call ", index, lasts ? " and later ones" : ""));
      Reset();
      const auto before = Folder();
      std::set<std::string> actions = writes_;
      if (!lasts) actions.erase("copy");  // Plain writes would make up for it.
      Inject(actions, index, lasts, [] { return absl::AbortedError("disk full"); });
      const absl::StatusOr<Report> report = Convert();
      if (report.ok()) {
        ASSERT_EQ(State(), "new");
        EXPECT_EQ(report->warnings.size(), struck_ ? 1 : 0);
        for (const std::string& name : report->data_files) EXPECT_TRUE(fs::exists(folder_ / name)) << name;
      } else {
        ++failures;
        ASSERT_EQ(report.status(), absl::AbortedError("disk full"));
        ASSERT_EQ(Folder(), before);
      }
    }
    EXPECT_GE(failures, 5);
  }
}

TEST_P(EachCall, AFailedReadIsNeverPassedOff) {
  for (int index = 0; index == 0 || struck_; ++index) {
    SCOPED_TRACE(absl::StrCat("call ", index));
    Reset();
    const auto before = Folder();
    Inject({"open", "read"}, index, false, [] { return absl::DataLossError("bad sector"); });
    const absl::Status status = Convert().status();
    if (status.ok()) {
      ASSERT_EQ(State(), "new");
    } else {
      EXPECT_THAT(status.message(), HasSubstr("bad sector"));
      ASSERT_EQ(Folder(), before);
    }
  }
}

TEST_P(EachCall, CancellingChangesNothingOrComesTooLate) {
  int cancellations = 0;
  for (int index = 0; index == 0 || struck_; ++index) {
    SCOPED_TRACE(absl::StrCat("call ", index));
    Reset();
    const auto before = Folder();
    cancelled_ = false;
    Inject(changes_, index, false, [&] {
      cancelled_ = true;
      return absl::OkStatus();
    });
    const absl::Status status = Convert().status();
    if (status.ok()) {
      ASSERT_EQ(State(), "new");
    } else {
      ++cancellations;
      ASSERT_TRUE(absl::IsCancelled(status)) << status;
      ASSERT_EQ(Folder(), before);
    }
  }
  EXPECT_GE(cancellations, 4);
}

TEST_P(EachCall, AKillLeavesAWholeModelAndTheNextRunTidiesUp) {
  const std::string before = State();
  ASSERT_TRUE(Convert().ok());
  const auto finished = Folder();
  std::set<std::string> states;
  for (int index = 0, ending = SIGKILL; ending != 0; ++index) {
    SCOPED_TRACE(absl::StrCat("call ", index));
    Reset();
    const pid_t child = fork();
    if (child == 0) {
      Inject(changes_, index, false, [] { return absl::InternalError(absl::StrCat("survived: ", raise(SIGKILL))); });
      _exit(Convert().ok() ? 0 : 1);
    }
    ASSERT_EQ(waitpid(child, &ending, 0), child);
    ASSERT_TRUE(ending == 0 || (WIFSIGNALED(ending) && WTERMSIG(ending) == SIGKILL)) << ending;
    states.insert(State());
    ASSERT_TRUE(Convert().ok());
    ASSERT_EQ(Folder(), finished);
  }
  EXPECT_EQ(states, (std::set<std::string>{before, "new"}));
}

// A power cut loses what was not synced: a file's bytes, or a folder's new names.
TEST_P(EachCall, SyncsBeforeReplacingAndOtherwiseOnlyOnRequest) {
  ASSERT_TRUE(Convert().ok());
  if (scenario_.before == Scenario::kNothing && !scenario_.sync) {
    EXPECT_THAT(files_.calls, Not(Did("sync")));
    return;
  }
  std::set<Path> synced;
  bool names_pending = false, model_pending = false;
  for (const Call& call : files_.calls) {
    if (call.action == "sync") synced.insert(call.path);
    if (call.action == "write") synced.erase(call.path);
    if (call.action == "sync" && call.path == folder_) names_pending = model_pending = false;
    EXPECT_FALSE(names_pending && call.action == "remove" && call.path.filename().native().starts_with("m.onnx"));
    if (call.action != "rename") continue;
    EXPECT_TRUE(synced.contains(call.path)) << call.path;
    EXPECT_FALSE(call.to == output_ ? names_pending : model_pending) << call.to;
    names_pending = true;
    model_pending = call.to == output_;
  }
  EXPECT_THAT(files_.calls, Did("rename"));
  EXPECT_FALSE(names_pending);
}

TEST_P(EachCall, ShortTransfersAreCompleted) {
  files_.max_transfer = 4099;
  ASSERT_TRUE(Convert().ok());
  EXPECT_EQ(State(), "new");
  EXPECT_GE(finished_bytes_, 2 * kTensorBytes);
}

INSTANTIATE_TEST_SUITE_P(
    Scenarios, EachCall,
    ::testing::Values(Scenario{"FreshCopy", Scenario::kNothing, ExternalData::kAuto},
                      Scenario{"FreshSyncedShards", Scenario::kNothing, ExternalData::kRepack, kTensorBytes, true},
                      Scenario{"SecondRun", Scenario::kSameData, ExternalData::kAuto},
                      Scenario{"OtherWeights", Scenario::kOtherData, ExternalData::kAuto},
                      Scenario{"ShardsOverShards", Scenario::kOtherShards, ExternalData::kRepack, kTensorBytes},
                      Scenario{"OneFileOverShards", Scenario::kOtherShards, ExternalData::kCopy},
                      Scenario{"RepackInPlace", Scenario::kInPlace, ExternalData::kRepack},
                      Scenario{"InlineInPlace", Scenario::kInPlace, ExternalData::kInline}),
    [](const auto& info) { return info.param.name; });

TEST_F(Conversion, SharingOpensNoDataFile) {
  output_ = input_.parent_path() / "beside.onnx";
  ASSERT_TRUE(Convert().ok());
  EXPECT_EQ(State(), "new");
  EXPECT_THAT(files_.calls, Not(Contains(Field(&Call::path, input_.parent_path() / "w.bin"))));
}

TEST_F(Conversion, CopiesByReflinkThenInTheKernelThenByHand) {
  const auto reads_data = Contains(AllOf(Field(&Call::action, "read"), Field(&Call::path, root_ / "in/w.bin")));
  files_.reflinks = true;
  ASSERT_TRUE(Convert().ok());
  EXPECT_EQ(State(), "new");
  EXPECT_THAT(files_.calls, AllOf(Did("reflink"), Not(Did("copy")), Not(reads_data)));

  Reset();
  files_.reflinks = false;
  ASSERT_TRUE(Convert().ok());
  EXPECT_EQ(State(), "new");
  EXPECT_THAT(files_.calls, AllOf(Did("copy"), Not(reads_data)));

  Reset();
  files_.max_transfer = 4099;
  Inject({"copy"}, 3, true, [] { return absl::AbortedError("another file system"); });
  ASSERT_TRUE(Convert().ok());
  EXPECT_EQ(State(), "new");
  EXPECT_THAT(files_.calls, reads_data);
}

TEST_F(Conversion, NoticesADataFileThatChangesDuringTheCopy) {
  for (const int size : {kTensorBytes, 3 * kTensorBytes}) {
    Reset();
    Inject({"copy"}, 0, false, [&] {
      fs::resize_file(root_ / "in/w.bin", size);
      return absl::OkStatus();
    });
    EXPECT_TRUE(absl::IsDataLoss(Convert().status()));
    EXPECT_TRUE(fs::is_empty(folder_));
  }
}

TEST_F(Conversion, KeepsAnOutputThatAppearsMeanwhile) {
  Inject({"rename"}, 0, false, [&] {
    std::ofstream(output_) << "theirs";
    return absl::OkStatus();
  });
  EXPECT_TRUE(absl::IsAlreadyExists(Convert().status()));
  EXPECT_EQ(ReadFile(output_), "theirs");
  EXPECT_EQ(Folder().size(), 1);
}

}  // namespace
}  // namespace opshift::io
