#include "scenarios/cli/cli.h"

#include <fmt/core.h>
#include <unistd.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <iostream>

#include "engine/runtime/overloaded.h"
#include "engine/runtime/setting.h"
#include "scenarios/report/text.h"

namespace tabletop::cli {
namespace {

struct CommandEntry {
  std::string_view name;
  std::string_view summary;
  std::unique_ptr<Command> (*make)();
};

constexpr CommandEntry kCommands[] = {
    {"run", "Run one scenario under one seed, and tell what happened", NewRunCommand},
    {"sweep", "Run many seeds, of one scenario or of random ones, in search of a failure", NewSweepCommand},
    {"shrink", "Cut a failing scenario down to what its failure needs", NewShrinkCommand},
    {"compare", "Put two scenarios through the same incidents, and say which does better", NewCompareCommand},
    {"hunt", "Time how soon a random sweep finds each planted bug", NewHuntCommand},
    {"check", "Check a history file for linearizability", NewCheckCommand},
    {"bugs", "List the bugs that --bug can plant", NewBugsCommand},
};

void Declare(CLI::App& parser, const Argument& argument) {
  const std::string name(argument.usage.substr(0, argument.usage.find(' ')));
  const std::string help(argument.help);
  const auto once = [&](auto* value) {
    return parser.add_option_function<std::string>(name, [value](const std::string& text) { *value = text; }, help);
  };
  const Overloaded add = {[&](bool* flag) { return parser.add_flag(name, *flag, help); },
                          [&](std::string* value) { return once(value)->required(); },
                          [&](std::optional<std::string>* value) { return once(value); },
                          [&](std::vector<std::string>* values) {
                            return parser.add_option(name, help)->take_all()->each([values](const std::string& text) {
                              values->push_back(text);
                            });
                          }};
  std::visit(add, argument.slot)
      ->type_name(std::string(argument.usage.substr(std::min(name.size() + 1, argument.usage.size()))));
}

absl::Status CheckCommandName(const std::string& word) {
  std::vector<std::string_view> names;
  for (const CommandEntry& entry : kCommands) names.push_back(entry.name);
  if (word.starts_with('-') || std::ranges::count(names, word) > 0) return absl::OkStatus();
  return absl::InvalidArgumentError(fmt::format("unknown command {:?}{}", word, Suggest(word, names)));
}

absl::StatusOr<Exit> Dispatch(std::vector<std::string> words, const Console& console) {
  CLI::App program("Bigtable, with its file system and lock service, on a deterministic simulator.", "tabletop");
  program.set_version_flag("--version", "tabletop " TABLETOP_VERSION);
  program.footer("Exit status: 0, every check held; 1, a check failed; 2, bad usage or input.");
  program.require_subcommand(1);

  std::vector<std::unique_ptr<Command>> commands;
  Command* chosen = nullptr;
  for (const CommandEntry& entry : kCommands) {
    Command* command = commands.emplace_back(entry.make()).get();
    CLI::App* parser = program.add_subcommand(std::string(entry.name), std::string(entry.summary));
    parser->callback([&chosen, command] { chosen = command; });
    for (const Argument& argument : command->Arguments()) Declare(*parser, argument);
  }

  if (words.empty()) {
    console.err << program.help();
    return Exit::kBadInput;
  }
  RETURN_IF_ERROR(CheckCommandName(words.front()));
  const std::string help = words.front().starts_with('-') ? "--help" : words.front() + " --help";
  try {
    std::ranges::reverse(words);  // CLI11 takes them from the back.
    program.parse(words);
  } catch (const CLI::Success& answer) {
    program.exit(answer, console.out, console.err);
    return Exit::kPassed;
  } catch (const CLI::ParseError& error) {
    return absl::InvalidArgumentError(fmt::format("{}; see tabletop {}", error.what(), help));
  }
  return chosen->Execute(console);
}

}  // namespace

Exit Execute(std::vector<std::string> words, const Console& console) {
  absl::StatusOr<Exit> exit = Dispatch(std::move(words), console);
  if (!console.out.flush()) exit = absl::InvalidArgumentError("cannot write to standard output");
  if (!exit.ok()) console.err << report::Printable(MessageOf(exit.status())) << '\n';
  return exit.value_or(Exit::kBadInput);
}

int Main(int argc, char** argv) {
  return static_cast<int>(Execute({argv + 1, argv + argc}, {std::cout, std::cerr, isatty(STDERR_FILENO) != 0}));
}

}  // namespace tabletop::cli
