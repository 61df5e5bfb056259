// Commands that move through time, and that keep or judge the session.
#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "engine/console/text.h"
#include "engine/runtime/seam.h"
#include "faults/events.h"
#include "faults/triggers.h"
#include "nodes/files/client/events.h"
#include "scenarios/runner/lifecycle.h"
#include "scenarios/shell/commands.h"
#include "scenarios/shell/interruption.h"
#include "scenarios/shell/layout.h"
#include "scenarios/spec/scenario_file.h"

namespace tabletop::shell {
namespace {

using steps::Mistake;

constexpr Duration kUsualWait = 5min;
// The mark that each rewind leaves behind.
constexpr const char* kBeforeRewind = "back";

absl::StatusOr<Duration> ReadTime(const std::string& word, Duration most) {
  Duration time{};
  RETURN_IF_ERROR(Setting{"", Bounded{&time, 0s, most}}.Parse(word));
  return time;
}

// Runs until `time`, Ctrl-C, or an event that is `wanted`, and says what went on meanwhile.
std::string Pass(Session& session, Duration time, const std::function<bool(const Diary::Entry&)>& wanted = nullptr) {
  std::vector<std::pair<std::string_view, int64_t>> tally;
  std::optional<Diary::Entry> found;
  session.diary().set_listener([&](const Diary::Entry& entry, bool routine) {
    if (!found && wanted && wanted(entry)) found = entry;
    if (routine) return;
    const auto counted = std::ranges::find(tally, entry.name, [](const auto& count) { return count.first; });
    if (counted == tally.end()) {
      tally.emplace_back(entry.name, 1);
    } else {
      ++counted->second;
    }
  });
  session.AdvanceTo(time, [&] { return found || Interruption::happened(); });
  session.diary().set_listener(nullptr);

  Words counts;
  for (const auto& [name, count] : tally)
    counts.push_back(count == 1 ? std::string(name) : fmt::format("{}({})", name, count));
  std::string text = counts.empty() ? "" : Paragraph("meanwhile: ", fmt::to_string(fmt::join(counts, ", ")));
  if (found) return text + fmt::format("{}\n", fmt::join(CellsOf(*found, session), "  "));
  if (session.now() < time) return text + fmt::format("interrupted at {}\n", Clock(session.now()));
  return wanted ? text + fmt::format("it had not happened by {}\n", Clock(time)) : text;
}

Output Until(Context& context, Words arguments) {
  Session& session = context.session;
  const Duration most = spec::kMaxDuration - session.now();
  Duration wait = std::min(kUsualWait, most);
  for (const auto& [key, value] : steps::TakeOptions(arguments, {"within"})) {
    ASSIGN_OR_RETURN(wait, ReadTime(value, most));
  }
  if (arguments.empty() || arguments.size() > 2)
    return Mistake("until takes an event, then any one text and within=TIME");
  std::string name = arguments[0];
  std::string text = arguments.size() > 1 ? arguments[1] : "";
  if (const Words known = EventNames(session); name.starts_with(faults::kProbePrefix)) {
    RETURN_IF_ERROR(faults::CheckTrigger(name));
    text = Quote(name.substr(faults::kProbePrefix.size()));
    name = ProbeReached::kName;
  } else if (std::ranges::count(known, name) == 0) {
    return steps::Unknown("event", name, known);
  }
  return Pass(session, session.now() + wait, [&](const Diary::Entry& entry) {
    return entry.name == name && fmt::format("{} {}", entry.who, entry.fields).find(text) != std::string::npos;
  });
}

Output Advance(Context& context, Words arguments) {
  const Duration now = context.session.now();
  if (arguments.size() > 1 && arguments[0] == "until") return Until(context, {arguments.begin() + 1, arguments.end()});
  const Duration from = arguments.size() == 1 ? now : 0s;
  ASSIGN_OR_RETURN(const Duration time, ReadTime(arguments.back(), spec::kMaxDuration - from));
  if (from + time < now) return Mistake("it is {} already; go back with: rewind to {}", Clock(now), arguments.back());
  return Pass(context.session, from + time);
}

absl::StatusOr<Session::Past> FindPast(const Context& context, const Words& arguments) {
  const Session::Past& past = context.session.past();
  const Duration now = context.session.now();
  const size_t commands = past.moments.size() - 1;
  const std::string word = arguments.empty() ? "1" : arguments.back();
  if (word == "start") return past.Undoing(commands);
  if (context.marks.contains(word)) return context.marks.at(word);
  if (size_t count = 0; arguments.size() < 2 && absl::SimpleAtoi(word, &count)) {
    if (count > commands)
      return Mistake("there {} to undo", commands == 0 ? "is nothing" : "is only " + Counted(commands, "command"));
    return past.Undoing(count);
  }
  if (!word.empty() && absl::ascii_isalpha(word.front())) {
    Words names = {"start"};
    for (const auto& [name, marked] : context.marks) names.push_back(name);
    return steps::Unknown("mark", word, names);
  }
  ASSIGN_OR_RETURN(const Duration time, ReadTime(word, now));
  return past.At(arguments.size() == 2 ? time : now - time);
}

Output Rewind(Context& context, Words arguments) {
  ASSIGN_OR_RETURN(Session::Past past, FindPast(context, arguments));
  const std::string after =
      past.records.empty() ? "before any step" : "after `" + past.records.back().step.command + "`";
  context.marks[kBeforeRewind] = context.session.past();
  context.session.Return(std::move(past));
  context.judged = false;
  return fmt::format("back at {}, {}\n", Clock(context.session.now()), after);
}

Output Mark(Context& context, Words arguments) {
  const std::string& name = arguments[0];
  if (name.empty() || !absl::ascii_isalpha(name.front()) || name == "start" || name == "to" || name == kBeforeRewind) {
    return Mistake("a mark's name starts with a letter, and is not start, to or {}", kBeforeRewind);
  }
  context.marks[name] = context.session.past();
  return "";
}

Output ListSteps(Context& context, Words /*arguments*/) {
  Grid grid({"at", "step", "gave"}, SIZE_MAX);
  for (const steps::Record& record : context.session.past().records) {
    grid.Add({Clock(record.began), record.step.command, record.gist});
  }
  return grid.Format("no steps yet");
}

Output Check(Context& context, Words /*arguments*/) {
  const runner::Result result = context.session.Judge();
  std::string text;
  for (const runner::Verdict& check : result.checks) {
    if (!check.passed) text += Paragraph("FAILED ", fmt::format("{}: {}", check.name, check.detail));
  }
  if (result.beyond_budget) text += Paragraph("", "the faults went beyond the fault budget: " + result.budget_breach);
  context.failed |= !result.passed();
  context.judged = true;
  return text +
         fmt::format("{} seed {}, digest {:016x}\n", result.passed() ? "PASS" : "FAIL", result.seed, result.digest);
}

Output Expect(Context& context, Words arguments) {
  const std::string text = fmt::to_string(fmt::join(arguments, " "));
  if (context.last_output.find(text) != std::string::npos) return "";
  context.failed = true;
  return fmt::format("FAILED expect: the last command did not print {}\n", steps::Spell(text));
}

Output Save(Context& context, Words arguments) {
  const std::string& path = arguments[0];
  if (path.find('\0') != std::string::npos) return Mistake("a file's name cannot have a zero byte");
  if (std::error_code error; std::filesystem::is_regular_file(path, error) && !std::filesystem::is_empty(path, error)) {
    const absl::StatusOr<spec::Scenario> old = spec::Load(path);
    if (!old.ok() || !old->session) return Mistake("{} exists, and is no saved session; name another file", path);
  }
  const spec::Scenario scenario = context.session.AsScenario();
  RETURN_IF_ERROR(spec::Parse(spec::Format(scenario), path).status());
  RETURN_IF_ERROR(spec::Save(scenario, path));
  return fmt::format("saved {} and {}; `tabletop run` replays the file, and `tabletop shell` resumes it\n",
                     Counted(std::ssize(scenario.steps), "step"), Rounded(scenario.duration));
}

Output Quit(Context& context, Words /*arguments*/) {
  context.quitting = true;
  return "";
}

constexpr Command kSessionCommands[] = {
    {{"advance", "TIME | to TIME | until EVENT [TEXT] [within=TIME]", "Let time pass. Ctrl-C stops it."}, Advance},
    {{"until", "EVENT [TEXT] [within=TIME]", "Let time pass until an event that has that text, for 5m at most."},
     Until},
    {{"rewind", "[COUNT] | TIME | to TIME | MARK",
      "Undo the last commands, or go back in time. `rewind back` undoes it."},
     Rewind},
    {{"mark", "NAME", "Name this moment, for rewind. The mark `start` is always there."}, Mark},
    {{"steps", "", "List the steps that led here."}, ListSteps},
    {{"check", "", "Say how the run would be judged if it ended here."}, Check},
    {{"expect", "TEXT...", "Fail the script unless the last command printed that."}, Expect},
    {{"save", "FILE", "Write the session as a scenario."}, Save},
    {{"quit", "", "Leave, as do `exit` and Ctrl-D."}, Quit},
};

}  // namespace

std::span<const Command> SessionCommands() { return kSessionCommands; }

Words EventNames(Session& session) {
  std::set<std::string_view> names = session.diary().names();
  for (const faults::Trigger& trigger : faults::Triggers()) names.insert(trigger.name);
  // No fault waits for these.
  names.insert({runner::kProcessEnded, runner::kPowerOn, runner::kPowerOff, faults::FaultStruck::kName,
                faults::FaultLifted::kName, faults::FileDamaged::kName, faults::BudgetExceeded::kName,
                lock::SessionAbandoned::kName, files::ChunkserverBack::kName, client::LoadFailed::kName});
  return {names.begin(), names.end()};
}

}  // namespace tabletop::shell
