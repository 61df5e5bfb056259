// The two ways to give a session its commands. docs/shell.md describes those.
#pragma once

#include <iosfwd>

#include "engine/console/command.h"
#include "scenarios/shell/session.h"

namespace tabletop::shell {

// Prompts at the process's terminal, with line editing, history and completion. It fails if a check that was asked for
// did.
cli::Exit Converse(Session& session, const cli::Console& console);

// Echoes each line with its output, and at the end has the run judged. A line that is refused is reported and passed
// over, and makes the script's outcome kBadInput.
cli::Exit RunScript(Session& session, std::istream& script, const cli::Console& console);

}  // namespace tabletop::shell
