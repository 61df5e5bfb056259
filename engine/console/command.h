// A program is a table of commands, each of which lists its arguments once.
#pragma once

#include <iosfwd>
#include <memory>
#include <optional>
#include <span>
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

struct CommandEntry {
  std::string_view name;
  std::string_view summary;
  std::unique_ptr<Command> (*make)();
};

struct Commands {
  std::string_view program;
  std::string_view summary;
  std::string_view footer;
  std::span<const CommandEntry> entries;

  // `words` is the command line after the program's name.
  Exit Execute(std::vector<std::string> words, const Console& console) const;
  // Execute, on the process's own streams. Gives its exit status.
  int Main(int argc, char** argv) const;
};

}  // namespace tabletop::cli
