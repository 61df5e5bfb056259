#include "engine/console/command.h"

#include <fmt/core.h>
#include <unistd.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <iostream>

#include "engine/console/text.h"
#include "engine/runtime/overloaded.h"
#include "engine/runtime/setting.h"

namespace tabletop::cli {
namespace {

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

absl::Status CheckCommandName(const Commands& all, const std::string& word) {
  std::vector<std::string_view> names;
  for (const CommandEntry& entry : all.entries) names.push_back(entry.name);
  if (word.starts_with('-') || std::ranges::count(names, word) > 0) return absl::OkStatus();
  return absl::InvalidArgumentError(fmt::format("unknown command {:?}{}", word, Suggest(word, names)));
}

absl::StatusOr<Exit> Dispatch(const Commands& all, std::vector<std::string> words, const Console& console) {
  CLI::App program(std::string(all.summary), std::string(all.program));
  program.set_version_flag("--version", fmt::format("{} {}", all.program, TABLETOP_VERSION));
  program.footer(std::string(all.footer));
  program.require_subcommand(1);

  std::vector<std::unique_ptr<Command>> commands;
  Command* chosen = nullptr;
  for (const CommandEntry& entry : all.entries) {
    Command* command = commands.emplace_back(entry.make()).get();
    CLI::App* parser = program.add_subcommand(std::string(entry.name), std::string(entry.summary));
    parser->callback([&chosen, command] { chosen = command; });
    for (const Argument& argument : command->Arguments()) Declare(*parser, argument);
  }

  if (words.empty()) {
    console.err << program.help();
    return Exit::kBadInput;
  }
  RETURN_IF_ERROR(CheckCommandName(all, words.front()));
  const std::string help = words.front().starts_with('-') ? "--help" : words.front() + " --help";
  try {
    std::ranges::reverse(words);  // CLI11 takes them from the back.
    program.parse(words);
  } catch (const CLI::Success& answer) {
    program.exit(answer, console.out, console.err);
    return Exit::kPassed;
  } catch (const CLI::ParseError& error) {
    return absl::InvalidArgumentError(fmt::format("{}; see {} {}", error.what(), all.program, help));
  }
  return chosen->Execute(console);
}

}  // namespace

Exit Commands::Execute(std::vector<std::string> words, const Console& console) const {
  absl::StatusOr<Exit> exit = Dispatch(*this, std::move(words), console);
  if (!console.out.flush()) exit = absl::InvalidArgumentError("cannot write to standard output");
  if (!exit.ok()) console.err << Printable(MessageOf(exit.status())) << '\n';
  return exit.value_or(Exit::kBadInput);
}

int Commands::Main(int argc, char** argv) const {
  return static_cast<int>(Execute({argv + 1, argv + argc}, {std::cout, std::cerr, isatty(STDERR_FILENO) != 0}));
}

}  // namespace tabletop::cli
