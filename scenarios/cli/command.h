// A command is one file, NAME_command.cc, with a line at the end of this header and one in the table in cli.cc.
#pragma once

#include <iosfwd>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "engine/runtime/status.h"

namespace tabletop::cli {

// Results go to `out`; progress and errors to `err`.
struct Console {
  std::ostream& out;
  std::ostream& err;
  bool interactive = false;  // Whether `err` is a terminal.
};

// One thing on a command line, bound to the variable that takes it.
struct Argument {
  // As in a usage line: "SCENARIO", "--json" or "--seed N".
  std::string_view usage;
  // A string must be given, an optional may be, and a vector gathers repeats.
  std::variant<std::string*, std::optional<std::string>*, std::vector<std::string>*, bool*> slot;
  std::string_view help;
};

enum class Exit { kPassed = 0, kFailed = 1, kBadInput = 2 };

class Command {
 public:
  virtual ~Command() = default;

  virtual std::vector<Argument> Arguments() = 0;
  // Called once the arguments are set. An error is printed, and is kBadInput.
  virtual absl::StatusOr<Exit> Execute(const Console& console) = 0;
};

std::unique_ptr<Command> NewRunCommand();
std::unique_ptr<Command> NewSweepCommand();
std::unique_ptr<Command> NewShrinkCommand();
std::unique_ptr<Command> NewCompareCommand();
std::unique_ptr<Command> NewHuntCommand();
std::unique_ptr<Command> NewCheckCommand();
std::unique_ptr<Command> NewBugsCommand();

}  // namespace tabletop::cli
