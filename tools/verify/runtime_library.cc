#include "tools/verify/runtime_library.h"

#include <dlfcn.h>

#include <algorithm>
#include <cstdio>
#include <cstring>
#include <map>
#include <mutex>
#include <optional>
#include <vector>

#include "absl/strings/str_cat.h"
#include "onnx/onnx_pb.h"
#include "onnxruntime/core/session/onnxruntime_c_api.h"

namespace opshift::verify {
namespace {

namespace fs = std::filesystem;

// The table of functions only grows, and this release had all that we call.
constexpr uint32_t kApiVersion = 11;
constexpr char kLibrary[] = "libonnxruntime.so";
constexpr char kHowToGetIt[] =
    "; install it with 'pip install onnxruntime' or conda-forge's onnxruntime-cpp, or name its libonnxruntime.so "
    "with --onnxruntime";

// The entries of `folder` whose names start so, newest version first.
std::vector<fs::path> Matches(const fs::path& folder, std::string_view start) {
  std::vector<fs::path> matches;
  std::error_code error;
  for (fs::directory_iterator entry(folder, error), end; !error && entry != end; entry.increment(error)) {
    if (entry->path().filename().string().starts_with(start)) matches.push_back(entry->path());
  }
  std::ranges::sort(matches, [](const fs::path& a, const fs::path& b) { return strverscmp(a.c_str(), b.c_str()) > 0; });
  return matches;
}

std::optional<fs::path> FindIn(const fs::path& folder) {
  std::vector<fs::path> folders;
  for (const fs::path& python : Matches(folder, "python3"))
    folders.push_back(python / "site-packages/onnxruntime/capi");
  folders.insert(folders.end(), {folder, folder / "lib", folder / "capi", folder / "onnxruntime/capi"});
  for (const fs::path& candidate : folders) {
    if (const std::vector<fs::path> found = Matches(candidate, kLibrary); !found.empty()) return found.front();
  }
  return std::nullopt;
}

// The folders of this program, of the libraries that came with it, and of the active Python environment.
std::vector<fs::path> SearchFolders() {
  std::error_code error;
  const fs::path programs = fs::read_symlink("/proc/self/exe", error).parent_path();
  std::vector<fs::path> folders = {programs, programs.parent_path() / "lib"};
  // libonnx's own symbol may have been copied into the program; its table of virtual functions has not.
  const void* in_libonnx = *reinterpret_cast<const void* const*>(&onnx::ModelProto::default_instance());
  if (Dl_info info; dladdr(in_libonnx, &info) != 0 && info.dli_fname) {
    const fs::path libraries = fs::weakly_canonical(info.dli_fname, error).parent_path();
    folders.push_back(libraries);
    // In a wheel they are in site-packages/opshift/lib.
    if (libraries.parent_path().filename() == "opshift") folders.push_back(libraries.parent_path().parent_path());
  }
  for (const char* variable : {"VIRTUAL_ENV", "CONDA_PREFIX"}) {
    if (const char* prefix = std::getenv(variable); prefix && *prefix) folders.push_back(fs::path(prefix) / "lib");
  }
  return folders;
}

std::optional<fs::path> AskPython() {
  // The working directory comes off the path first: a model's folder is no place to load code from.
  std::FILE* pipe = popen(
      "python3 -c 'import sys; sys.path = [p for p in sys.path if p]; import importlib.util as u; "
      "sys.stdout.write(u.find_spec(\"onnxruntime\").origin)' 2>/dev/null </dev/null",
      "re");
  if (!pipe) return std::nullopt;
  std::string origin(PATH_MAX, '\0');
  origin.resize(std::fread(origin.data(), 1, origin.size(), pipe));
  pclose(pipe);
  return origin.empty() ? std::nullopt : FindIn(fs::path(origin).parent_path());
}

fs::path Search() {
  for (const fs::path& folder : SearchFolders()) {
    if (std::optional<fs::path> found = FindIn(folder)) return *found;
  }
  // A bare name leaves the search to the dynamic linker.
  return AskPython().value_or(absl::StrCat(kLibrary, ".1"));
}

absl::StatusOr<Runtime> Open(const fs::path& path) {
  const auto fail = [](std::string_view cause) {
    return absl::UnavailableError(
        absl::StrCat("could not run: onnxruntime is missing or unusable (", cause, ")", kHowToGetIt));
  };
  void* library = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (!library) return fail(dlerror());
  const auto get_base = reinterpret_cast<decltype(&OrtGetApiBase)>(dlsym(library, "OrtGetApiBase"));
  if (!get_base) return fail(path.string() + " is another library");
  Runtime runtime = {.api = get_base()->GetApi(kApiVersion), .version = get_base()->GetVersionString()};
  if (!runtime.api) return fail(absl::StrCat("version ", runtime.version, " is older than 1.", kApiVersion));
  OrtStatus* status = runtime.api->CreateEnv(ORT_LOGGING_LEVEL_FATAL, "opshift", &runtime.environment);
  if (!status) status = runtime.api->DisableTelemetryEvents(runtime.environment);
  if (!status) return runtime;
  const absl::Status failure = fail(runtime.api->GetErrorMessage(status));
  runtime.api->ReleaseStatus(status);
  return failure;
}

}  // namespace

absl::StatusOr<Runtime> LoadRuntime(const fs::path& chosen) {
  static std::mutex mutex;
  static auto& loaded = *new std::map<fs::path, Runtime>;
  const std::lock_guard lock(mutex);
  std::error_code error;
  fs::path path = chosen.empty() ? Search() : fs::absolute(chosen, error);
  if (!chosen.empty() && fs::is_directory(path, error)) path = FindIn(path).value_or(path / kLibrary);
  if (const auto found = loaded.find(path); found != loaded.end()) return found->second;
  absl::StatusOr<Runtime> runtime = Open(path);
  if (runtime.ok()) loaded.emplace(path, *runtime);
  return runtime;
}

}  // namespace opshift::verify
