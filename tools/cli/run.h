// The command-line program.
#pragma once

#include <string>
#include <vector>

namespace opshift::cli {

// Does what the arguments ask, and ends the process without tearing anything down.
[[noreturn]] void RunAndExit(const std::vector<std::string>& arguments);

}  // namespace opshift::cli
