#pragma once

#include <memory>

#include "scenarios/cli/command.h"

namespace tabletop::cli {

// For a command that simulates in this process. If the simulation crashes, or its clock stands still for --stall-limit,
// the process reports that as a sweep would, and exits with kFailed. A debugger still sees the crash first.
std::unique_ptr<Command> Guarded(std::unique_ptr<Command> command);

}  // namespace tabletop::cli
