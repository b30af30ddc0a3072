// `opshift convert` as a program of its own, for `bazel run`. It is never installed: ImageMagick has the name.
#include "tools/cli/run.h"

int main(int argc, char** argv) {
  std::vector<std::string> arguments = {"convert"};
  arguments.insert(arguments.end(), argv + 1, argv + argc);
  opshift::cli::RunAndExit(arguments);
}
