#include <absl/strings/numbers.h>
#include <fmt/core.h>

#include <cerrno>
#include <cstring>
#include <filesystem>
#include <fstream>

#include "engine/console/text.h"
#include "scenarios/cli/command.h"
#include "scenarios/cli/progress_line.h"
#include "scenarios/cli/scenario_arguments.h"
#include "scenarios/report/json.h"
#include "scenarios/report/story.h"
#include "scenarios/runner/run.h"
#include "scenarios/search/random_scenario.h"

namespace tabletop::cli {
namespace {

// A file that a run is recorded to, if its option was given.
struct Recording {
  std::optional<std::string> path;
  std::ofstream file;

  // `taken` are the command's other files, which a slip of the hand must not overwrite.
  absl::StatusOr<std::ostream*> Open(const std::vector<std::string>& taken) {
    if (!path) return nullptr;
    for (const std::string& other : taken) {
      if (std::error_code missing; std::filesystem::equivalent(*path, other, missing)) {
        return absl::InvalidArgumentError(fmt::format("{}: the command uses that file twice; name another", *path));
      }
    }
    file.open(*path, std::ios::binary);
    RETURN_IF_ERROR(Flush());
    return &file;
  }

  absl::Status Flush() {
    if (!path || file.flush()) return absl::OkStatus();
    return absl::InvalidArgumentError(fmt::format("{}: cannot write it: {}", *path, std::strerror(errno)));
  }
};

class RunCommand : public Command {
 public:
  std::vector<Argument> Arguments() override {
    return {{"SCENARIO", &name_, kScenarioHelp},
            {"--seed N", &seed_, "Run under this seed, and not the scenario's own"},
            changes_.SetArgument(),
            changes_.BugArgument(),
            {"--json", &json_, "Print the result as JSON"},
            {"--history FILE", &history_.path, "Record every operation, for `tabletop check`"},
            {"--trace FILE", &trace_.path, "Record every event, as JSON Lines"},
            {"--trace-messages", &trace_messages_, "Add every message to the trace"}};
  }

  absl::StatusOr<Exit> Execute(const Console& console) override {
    if (trace_messages_ && !trace_.path) return absl::InvalidArgumentError("--trace-messages needs --trace FILE");
    ASSIGN_OR_RETURN(const spec::Scenario scenario, LoadScenario());
    ASSIGN_OR_RETURN(const runner::Result result, RunScenario(scenario, console));
    const std::string replay =
        fmt::format("tabletop run {} --seed {}{}", ShellWord(name_), scenario.seed, changes_.Format());
    console.out << (json_ ? report::ToJson(result) : report::Story(scenario, result, replay));
    return result.passed() ? Exit::kPassed : Exit::kFailed;
  }

 private:
  absl::StatusOr<spec::Scenario> LoadScenario() const {
    ASSIGN_OR_RETURN(spec::Scenario scenario, changes_.Load(name_));
    if (seed_ && !absl::SimpleAtoi(*seed_, &scenario.seed)) {
      return absl::InvalidArgumentError(
          fmt::format("--seed: {:?} is not a whole number from 0 to {}", *seed_, UINT64_MAX));
    }
    return search::MakeUp(scenario, scenario.seed);
  }

  absl::StatusOr<runner::Result> RunScenario(const spec::Scenario& scenario, const Console& console) {
    ProgressLine line(console);
    runner::Options options{.trace_messages = trace_messages_};
    ASSIGN_OR_RETURN(options.history, history_.Open({name_}));
    ASSIGN_OR_RETURN(options.trace, trace_.Open({name_, history_.path.value_or("")}));
    options.progress = [&](const runner::Progress& progress) { ShowStage(line, progress, scenario.duration); };

    runner::Result result = runner::Run(scenario, options);
    RETURN_IF_ERROR(history_.Flush());
    RETURN_IF_ERROR(trace_.Flush());
    if (result.passed() && !scenario.expect.probes.empty()) {
      const auto run = [&](const spec::Scenario& nearby) {
        return runner::Run(nearby, {.progress = options.progress});
      };
      result.checks.push_back(runner::CheckProbes(scenario, result, run));
    }
    return result;
  }

  static void ShowStage(ProgressLine& line, const runner::Progress& progress, Duration duration) {
    switch (progress.stage) {
      case runner::Progress::Stage::kBooting:
        return line.Show(0, "booting and loading tables");
      case runner::Progress::Stage::kRunning:
        return line.Show(Seconds(progress.elapsed) / Seconds(duration),
                         fmt::format("{} of {}", Rounded(progress.elapsed), Rounded(duration)));
      case runner::Progress::Stage::kRecovering:
        return line.Show(1, "recovering and reading every row back");
    }
  }

  std::string name_;
  std::optional<std::string> seed_;
  ScenarioArguments changes_;
  bool json_ = false;
  Recording history_;
  Recording trace_;
  bool trace_messages_ = false;
};

}  // namespace

std::unique_ptr<Command> NewRunCommand() { return std::make_unique<RunCommand>(); }

}  // namespace tabletop::cli
