#include "tools/cli/arguments.h"

#include <algorithm>
#include <map>

#include "CLI/CLI.hpp"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "tools/format/sizes.h"

namespace opshift::cli {
namespace {

constexpr char kExitStatuses[] =
    "Exit status:\n"
    "  0  done\n"
    "  1  no: refused, a check failed, or outputs differ\n"
    "  2  usage, or the output exists\n"
    "  3  the input cannot be read, or could not be run\n"
    "  4  the output cannot be written\n"
    "  5  a bug in opshift";

// Thrown by the readers below, and reported under the option's name.
struct BadValue {
  std::string message;
};

using Reader = std::function<void(const std::string&)>;

// An option with one value each time, so that it never swallows the paths that follow it.
CLI::Option* AddOption(CLI::App& app, const std::string& name, const std::string& value, const std::string& help,
                       Reader read) {
  const auto read_all = [name, read = std::move(read)](const CLI::results_t& texts) {
    try {
      std::ranges::for_each(texts, read);
    } catch (const BadValue& bad) {
      throw CLI::ValidationError(name, bad.message);
    }
    return true;
  };
  return app.add_option(name, read_all, help)->type_name(value)->take_all();
}

void AddFlag(CLI::App& app, const std::string& name, const std::string& help, bool& flag) {
  app.add_flag(name, flag, help);
}

void AddPath(CLI::App& app, const std::string& name, const std::string& help, std::filesystem::path& path) {
  const auto read = [&path](const std::string& text) {
    if (text.empty()) throw BadValue{"the path is empty"};
    path = text;
  };
  AddOption(app, name, "", help, read)->required();
}

template <typename Enum>
void AddChoice(CLI::App& app, const std::string& name, const std::string& help, Enum& choice,
               std::vector<std::pair<std::string, Enum>> choices) {
  const std::string names =
      absl::StrJoin(choices, "|", [](std::string* out, const auto& entry) { *out += entry.first; });
  AddOption(app, name, names, help, [&choice, choices, names](const std::string& text) {
    const auto found = std::ranges::find(choices, text, [](const auto& entry) { return entry.first; });
    if (found == choices.end()) throw BadValue{absl::StrCat("'", text, "' is not one of ", names)};
    choice = found->second;
  });
}

void AddSize(CLI::App& app, const std::string& name, const std::string& help, int64_t& bytes) {
  AddOption(app, name, "BYTES", help, [&bytes](const std::string& text) {
    const absl::StatusOr<int64_t> size = format::ParseSize(text);
    if (!size.ok()) throw BadValue{std::string(size.status().message())};
    bytes = *size;
  });
}

int ReadInteger(std::string_view text, int least) {
  int number = 0;
  if (!absl::SimpleAtoi(text, &number) || number < least) {
    throw BadValue{absl::StrCat("'", text, "' is not a whole number of at least ", least)};
  }
  return number;
}

void ReadTarget(const std::string& text, Options& options) {
  const size_t equals = text.find('=');
  const std::string domain = equals == std::string::npos ? "" : text.substr(0, equals);
  const std::string version = equals == std::string::npos ? text : text.substr(equals + 1);
  const int opset = version == "latest" ? kLatestOpset : ReadInteger(version, 1);
  const bool is_default = domain.empty() || domain == "ai.onnx";
  if (is_default && !options.target_opset) options.target_opset = opset;
  const int first = is_default ? *options.target_opset : options.domain_opsets.try_emplace(domain, opset).first->second;
  if (first != opset) throw BadValue{absl::StrCat("two targets for ", is_default ? "ai.onnx" : domain)};
}

verify::InputFile ReadInputFile(const std::string& text) {
  const size_t equals = text.find('=');
  std::error_code ignored;
  if (equals == std::string::npos || std::filesystem::exists(text, ignored)) return {.path = text};
  return {.name = text.substr(0, equals), .path = text.substr(equals + 1)};
}

std::vector<CLI::Option*> AddVerifyOptions(CLI::App& app, verify::VerifyOptions& options) {
  return {
      AddOption(app, "--inputs", "[NAME=]FILE", "Input values from a .npy, .npz or .pb file; may be repeated",
                [&options](const std::string& text) { options.inputs.push_back(ReadInputFile(text)); }),
      AddOption(app, "--dim", "NAME=N", "The size of a symbolic dimension; may be repeated",
                [&options](const std::string& text) {
                  const size_t equals = text.rfind('=');
                  if (equals == std::string::npos) throw BadValue{absl::StrCat("'", text, "' is not NAME=N")};
                  options.dims[text.substr(0, equals)] = ReadInteger(text.substr(equals + 1), 0);
                }),
      AddOption(app, "--tolerance", "X", "Relative tolerance for floating-point values (default: by type)",
                [&options](const std::string& text) {
                  if (!absl::SimpleAtod(text, &options.tolerance.emplace())) {
                    throw BadValue{absl::StrCat("'", text, "' is not a number")};
                  }
                }),
      AddOption(app, "--onnxruntime", "PATH", "libonnxruntime.so or its folder (default: search for it)",
                [&options](const std::string& text) { options.onnxruntime = text; }),
  };
}

void AddOutsideData(CLI::App& app, bool& is_allowed) {
  AddFlag(app, "--allow-outside-data", "Follow data locations that lead out of the model's folder", is_allowed);
}

void AddConvert(CLI::App& app, Request& request) {
  Options& options = request.options;
  AddPath(app, "INPUT", "The model: .onnx, .onnxtxt, .textproto or .json", request.input);
  AddPath(app, "OUTPUT", "Where the result goes", request.output);
  AddOption(app, "--target-opset", "N|latest|DOMAIN=N",
            "The opset to reach, once per domain. Without it, only storage changes",
            [&options](const std::string& text) { ReadTarget(text, options); });
  AddOption(app, "--ir-version", "N", "The IR version to write (default: follow the target)",
            [&options](const std::string& text) { options.ir_version = ReadInteger(text, 1); });
  AddFlag(app, "--inline-functions", "Replace calls of local functions by their bodies", options.inline_functions);
  AddChoice(app, "--check", "The ONNX checker with strict shape inference (default), without, or nothing",
            options.check, {{"full", CheckLevel::kFull}, {"basic", CheckLevel::kBasic}, {"none", CheckLevel::kNone}});
  AddFlag(app, "--force", "Replace an existing output", options.force);
  AddFlag(app, "--sync", "Flush a new output to disk too; a replacing one always is", options.sync);
  AddFlag(app, "--dry-run", "Report what would happen, and write nothing", options.dry_run);

  app.option_defaults()->group("WEIGHTS");
  AddChoice(app, "--external-data",
            "auto (default) shares the data files with an input in the same folder, else copies them",
            options.external_data,
            {{"auto", ExternalData::kAuto},
             {"copy", ExternalData::kCopy},
             {"repack", ExternalData::kRepack},
             {"inline", ExternalData::kInline}});
  const auto with_default = [](std::string_view help, int64_t bytes) {
    return absl::StrCat(help, " (default: ", bytes, ")");
  };
  AddSize(app, "--size-threshold", with_default("Repack larger tensors into the data file", options.size_threshold),
          options.size_threshold);
  AddSize(app, "--align", with_default("The alignment of large repacked tensors", options.align), options.align);
  AddSize(app, "--max-shard-size", "Repack into files of at most this size, such as 2GiB", options.max_shard_size);
  AddOutsideData(app, options.allow_outside_data);

  app.option_defaults()->group("VERIFYING");
  AddFlag(app, "--verify", "Run source and result on onnxruntime, and write nothing if they differ", request.verify);
  for (CLI::Option* option : AddVerifyOptions(app, request.verify_options)) option->needs("--verify");
}

void AddCheck(CLI::App& app, Request& request) {
  AddPath(app, "MODEL", "The model to check", request.input);
  app.add_flag_callback(
      "--basic", [&request] { request.options.check = CheckLevel::kBasic; }, "Leave out shape inference");
  AddOutsideData(app, request.options.allow_outside_data);
}

void AddInspect(CLI::App& app, Request& request) {
  AddPath(app, "MODEL", "The model to describe", request.input);
  AddOutsideData(app, request.options.allow_outside_data);
}

void AddVerify(CLI::App& app, Request& request) {
  AddPath(app, "SOURCE", "The model before conversion", request.input);
  AddPath(app, "CONVERTED", "The model after it", request.output);
  AddVerifyOptions(app, request.verify_options);
  AddOutsideData(app, request.verify_options.allow_outside_data);
}

struct Subcommand {
  Command command;
  const char* name;
  const char* help;
  void (*add_options)(CLI::App&, Request&);
};

constexpr Subcommand kSubcommands[] = {
    {Command::kConvert, "convert", "Move a model to another opset, or change how its weights are stored", AddConvert},
    {Command::kCheck, "check", "Check a model of any size, and its data files", AddCheck},
    {Command::kInspect, "inspect", "Describe a model and list the opsets that it can reach", AddInspect},
    {Command::kVerify, "verify", "Run two models on onnxruntime and compare their outputs", AddVerify},
};

void AddVersion(CLI::App& app) { app.set_version_flag("--version", std::string(), "Print the version and exit"); }

}  // namespace

absl::Status ParseArguments(const std::vector<std::string>& arguments, Request& request) {
  CLI::App app("Moves ONNX models between opsets: the same numbers, or a clear refusal.", "opshift");
  app.require_subcommand(0, 1);
  app.footer(kExitStatuses);
  app.get_formatter()->enable_footer_formatting(false);
  AddVersion(app);
  for (const Subcommand& entry : kSubcommands) {
    CLI::App& subcommand = *app.add_subcommand(entry.name, entry.help);
    subcommand.callback([&request, &entry] { request.command = entry.command; });
    AddVersion(subcommand);
    AddFlag(subcommand, "--json", "Print the result, or the failure, as one JSON object", request.json);
    if (entry.command != Command::kInspect)
      AddFlag(subcommand, "-q,--quiet", "Print only warnings and failures", request.quiet);
    entry.add_options(subcommand, request);
  }

  try {
    app.parse(std::vector(arguments.rbegin(), arguments.rend()));
    if (app.get_subcommands().empty()) throw CLI::RequiredError("a command (convert, check, inspect or verify)");
  } catch (const CLI::CallForHelp&) {
    request.command = Command::kHelp;
    request.help = app.help();
  } catch (const CLI::CallForVersion&) {
    request.command = Command::kVersion;
  } catch (const CLI::ParseError& error) {
    request.json = std::ranges::count(arguments, "--json") > 0;
    const std::string command = app.get_subcommands().empty() ? "" : app.get_subcommands().front()->get_name() + " ";
    return absl::OutOfRangeError(absl::StrCat(error.what(), "; see 'opshift ", command, "--help'"));
  }
  return absl::OkStatus();
}

}  // namespace opshift::cli
