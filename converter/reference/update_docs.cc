// Rewrites the tables of docs/operators.md. For `bazel run`.
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <sstream>

#include "converter/reference/page.h"

int main() {
  const char* root = std::getenv("BUILD_WORKSPACE_DIRECTORY");
  const std::filesystem::path path = std::filesystem::path(root ? root : ".") / "docs/operators.md";
  std::ostringstream old;
  old << std::ifstream(path).rdbuf();
  const std::optional<std::string> page = opshift::UpdatedOperatorPage(old.str());
  if (page && std::ofstream(path) << *page << std::flush) return 0;
  std::cerr << path << (page ? " cannot be written\n" : " is missing, or has lost its marker\n");
  return 1;
}
