// The shell's own commands, which look at the run or move through it. Those that change it are steps
// (scenarios/steps/verbs.h). To add one, write a function, and give it a line in the table at the end of its file.
#pragma once

#include <map>
#include <set>
#include <span>
#include <string>

#include "scenarios/shell/session.h"
#include "scenarios/steps/usage.h"

namespace tabletop::shell {

using steps::Words;

// What commands work on.
struct Context {
  Session& session;
  std::map<std::string, Session::Past> marks;
  std::string last_output;
  bool failed = false;  // A check or an expectation has.
  bool judged = false;  // By `check`, and nothing has changed since.
  bool quitting = false;
};

// What a command prints, in whole lines. After an error nothing has changed.
using Output = absl::StatusOr<std::string>;

struct Command {
  steps::Usage usage;
  Output (*run)(Context& context, Words arguments);  // The arguments fit the usage.
};

std::span<const Command> SessionCommands();
std::span<const Command> ClusterViews();
std::span<const Command> StorageViews();

// All that `until` may wait for.
Words EventNames(Session& session);

}  // namespace tabletop::shell
