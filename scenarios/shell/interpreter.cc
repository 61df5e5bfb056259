#include "scenarios/shell/interpreter.h"

#include <absl/strings/ascii.h>
#include <fmt/format.h>

#include <algorithm>

#include "engine/console/text.h"
#include "engine/script/source.h"
#include "faults/kind.h"
#include "scenarios/shell/layout.h"

namespace tabletop::shell {
namespace {

constexpr std::string_view kTargets[] = {"machine:",
                                         "rack:",
                                         "pdu:",
                                         "machines:",
                                         "all",
                                         "clients",
                                         "role:master",
                                         "role:lock-leader",
                                         "role:file-leader",
                                         "role:root-tablet",
                                         "role:busiest-tablet"};
constexpr std::string_view kTimingKeys[] = {"for",  "at",    "every", "on",   "after",
                                            "skip", "times", "roll",  "flap", "name"};

// What people type who know other shells.
constexpr std::pair<std::string_view, std::string_view> kAliases[] = {{"exit", "quit"}, {"?", "help"}, {"set", "put"}};

Output Help(Context& context, Words arguments);
constexpr Command kHelp = {{"help", "[COMMAND]", "List the commands, or explain one."}, Help};

// A step has no function here.
struct Topic {
  std::string_view heading;
  std::vector<Command> commands;
};

std::vector<Topic> Topics() {
  std::vector<Topic> topics = {{"Steps, which change the run"},
                               {"Time and the session", {SessionCommands().begin(), SessionCommands().end()}},
                               {"Looking at the cluster", {ClusterViews().begin(), ClusterViews().end()}},
                               {"Looking at the disks", {StorageViews().begin(), StorageViews().end()}}};
  for (const steps::Verb& verb : steps::Verbs()) topics[0].commands.push_back({verb.usage});
  topics[1].commands.push_back(kHelp);
  return topics;
}

Words CommandNames() {
  Words names;
  for (const Topic& topic : Topics()) {
    for (const Command& command : topic.commands) names.emplace_back(command.usage.name);
  }
  return names;
}

absl::StatusOr<Command> FindCommand(const std::string& typed) {
  std::string name = absl::AsciiStrToLower(typed);
  for (const auto& [alias, meant] : kAliases) {
    if (name == alias) name = meant;
  }
  for (const Topic& topic : Topics()) {
    for (const Command& command : topic.commands) {
      if (command.usage.name == name) return command;
    }
  }
  return steps::Unknown("command", name, CommandNames());
}

// Its own, with their defaults.
std::map<std::string, std::string> KeysOfKind(const faults::Kind& kind) {
  faults::Fault fault = *faults::Fault::Make(kind.name);
  std::map<std::string, std::string> keys;
  for (const Setting& key : kind.keys(fault)) keys.emplace(key.name, key.Format());
  if (kind.has_peer) keys.emplace("peer", "");
  return keys;
}

std::string HelpWithFaults() {
  std::string text = "\n";
  for (const faults::Kind* kind : faults::Kinds()) {
    std::string summary(kind->summary);
    for (const auto& [key, value] : KeysOfKind(*kind)) summary += fmt::format(" [{}={}]", key, value);
    text += Paragraph(fmt::format("  {:<17} ", kind->name), summary);
  }
  return text + "\n" + Paragraph("Targets: ", fmt::to_string(fmt::join(kTargets, "  "))) +
         Paragraph("Keys:    ", fmt::format("{}=; times count from now", fmt::join(kTimingKeys, "=  "))) +
         "Example: inject power-loss pdu:1 for=30s\n";
}

Output Help(Context& /*context*/, Words arguments) {
  if (!arguments.empty()) {
    ASSIGN_OR_RETURN(const Command command, FindCommand(arguments[0]));
    return fmt::format("{}\n{}{}", fmt::join(command.usage.Lines(), "\n"), Paragraph("  ", command.usage.summary),
                       command.usage.name == "inject" ? HelpWithFaults() : "");
  }
  std::string text;
  for (const Topic& topic : Topics()) {
    text += fmt::format("{}\n", topic.heading);
    for (const Command& command : topic.commands)
      text += Paragraph(fmt::format("  {:<10} ", command.usage.name), command.usage.summary);
  }
  return text + R"(`help COMMAND` gives its arguments. Quote a word that has spaces, and type any byte as \xNN.)"
                "\n";
}

}  // namespace

std::string Interpreter::Prompt() const { return Clock(context_.session.now()) + "> "; }

Output Interpreter::Execute(std::string_view line) {
  ASSIGN_OR_RETURN(Words words, steps::Split(line));
  if (words.empty()) return "";
  const Session::Moment before = context_.session.past().moments.back();
  ASSIGN_OR_RETURN(std::string output, Dispatch(std::move(words)));
  if (context_.session.past().moments.back() != before) {
    context_.judged = false;
    output += NewFailures();
  }
  return Printable(output);
}

Output Interpreter::Dispatch(Words words) {
  ASSIGN_OR_RETURN(const Command command, FindCommand(words.front()));
  words.front() = command.usage.name;
  const Words arguments(words.begin() + 1, words.end());
  RETURN_IF_ERROR(command.usage.Check(arguments));
  // The step gets the file's text, so that a rewind or a saved session does not depend on the file.
  if (words.front() == "script" && words[2].starts_with('@')) {
    ASSIGN_OR_RETURN(words[2], script::ReadSource(words[2].substr(1)));
  }
  ASSIGN_OR_RETURN(std::string output, command.run == nullptr ? TakeStep(words) : command.run(context_, arguments));
  if (command.usage.name != "expect") context_.last_output = output;
  return output;
}

Output Interpreter::TakeStep(const Words& words) {
  ASSIGN_OR_RETURN(const steps::Record record, context_.session.Perform(steps::SpellAll(words)));
  const Duration taken = record.ended - record.began;
  if (taken > 0s) return fmt::format("{}  ({})\n", record.answer, Rounded(taken));
  return fmt::format("{}\n{}", record.answer, words.front() == "inject" ? Struck(record.began) : "");
}

// Where the fault that was injected last has struck at that time.
std::string Interpreter::Struck(Duration time) {
  runner::Experiment& experiment = context_.session.experiment();
  const std::string& name = experiment.performer().known().faults.back().name;
  std::string text;
  for (const faults::Strike& strike : experiment.injector().strikes()) {
    if (strike.name != name || strike.at != experiment.origin() + time) continue;
    text += fmt::format("{} struck {}\n", strike.kind, VictimsOf(strike, experiment.simulator()));
  }
  return text;
}

std::string Interpreter::NewFailures() {
  std::string text;
  std::set<std::string> failing;
  for (const runner::Verdict& check : context_.session.experiment().Failures()) {
    failing.insert(check.name);
    if (!failures_told_.contains(check.name))
      text += Paragraph("FAILED ", fmt::format("{}: {}", check.name, check.detail));
  }
  failures_told_ = std::move(failing);
  return text;
}

Words Interpreter::Complete(std::string_view line) {
  const Words words = steps::Split(line).value_or(Words());
  if (words.empty()) return CommandNames();
  const absl::StatusOr<Command> command = FindCommand(words.front());
  if (!command.ok()) return {};
  Words all;
  for (const std::string& placeholder : command->usage.Next({words.begin() + 1, words.end()})) {
    std::ranges::move(Candidates(placeholder, words), std::back_inserter(all));
  }
  return all;
}

Words Interpreter::Candidates(const std::string& placeholder, const Words& words) {
  Session& session = context_.session;
  const steps::Known& known = session.experiment().performer().known();
  const auto spelt_keys = [](const auto& map) {
    Words keys;
    for (const auto& [key, value] : map) keys.push_back(steps::Spell(key));
    return keys;
  };
  if (placeholder == "COMMAND") return CommandNames();
  if (placeholder == "TABLE") return known.TableNames();
  if (placeholder == "ROW" && known.tables.contains(words[1])) return spelt_keys(known.tables.at(words[1]).rows);
  if (placeholder == "TARGET") return {std::begin(kTargets), std::end(kTargets)};
  if (placeholder == "FAULT") return known.FaultNames();
  if (placeholder == "EVENT") return EventNames(session);
  if (placeholder == "MARK") return spelt_keys(context_.marks);
  if (placeholder == "GROUP") return spelt_keys(session.survey().groups());
  if (placeholder == "PATH") return spelt_keys(session.survey().census().files());

  Words found;
  if (placeholder == "KIND") {
    for (const faults::Kind* kind : faults::Kinds()) found.emplace_back(kind->name);
  } else if (placeholder == "KEY=VALUE") {
    if (const faults::Kind* kind = faults::FindKind(words[1])) found = spelt_keys(KeysOfKind(*kind));
    found.insert(found.end(), std::begin(kTimingKeys), std::end(kTimingKeys));
    for (std::string& key : found) key += '=';
  } else if (absl::ascii_islower(placeholder.front())) {
    const size_t equals = placeholder.find('=');
    found.push_back(equals == std::string::npos ? placeholder : placeholder.substr(0, equals + 1));
  }
  return found;
}

}  // namespace tabletop::shell
