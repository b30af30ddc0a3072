#include "tools/cli/run.h"

int main(int argc, char** argv) { opshift::cli::RunAndExit({argv + 1, argv + argc}); }
