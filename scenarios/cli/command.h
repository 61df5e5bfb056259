// A command is one file, NAME_command.cc, with a line at the end of this header and one in the table in cli.cc.
#pragma once

#include <memory>

#include "engine/console/command.h"

namespace tabletop::cli {

std::unique_ptr<Command> NewRunCommand();
std::unique_ptr<Command> NewShellCommand();
std::unique_ptr<Command> NewSweepCommand();
std::unique_ptr<Command> NewShrinkCommand();
std::unique_ptr<Command> NewCompareCommand();
std::unique_ptr<Command> NewHuntCommand();
std::unique_ptr<Command> NewCheckCommand();
std::unique_ptr<Command> NewBugsCommand();
std::unique_ptr<Command> NewMysteryCommand();

}  // namespace tabletop::cli
