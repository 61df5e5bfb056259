// The `tabletop` program, as a library. A project with workloads or checks of its own adds them to their tables, and
// then calls Main.
#pragma once

#include <string>
#include <vector>

#include "scenarios/cli/command.h"

namespace tabletop::cli {

// `words` is the command line after the program's name.
Exit Execute(std::vector<std::string> words, const Console& console);

// Execute, on the process's own streams. Gives its exit status.
int Main(int argc, char** argv);

}  // namespace tabletop::cli
