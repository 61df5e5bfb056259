#include <fmt/core.h>
#include <unistd.h>

#include <iostream>

#include "engine/console/text.h"
#include "scenarios/cli/progress_line.h"
#include "scenarios/cli/scenario_arguments.h"
#include "scenarios/search/random_scenario.h"
#include "scenarios/shell/shell.h"

namespace tabletop::cli {
namespace {

class ShellCommand : public Command {
 public:
  std::vector<Argument> Arguments() override {
    return {{"SCENARIO", &name_, "A scenario to start, or a session to resume; without one, an idle cluster"},
            {"--seed N", &seed_, "Run under this seed, and not the scenario's own"},
            changes_.SetArgument(),
            changes_.BugArgument()};
  }

  absl::StatusOr<Exit> Execute(const Console& console) override {
    if (seed_) changes_.overrides.push_back("seed=" + *seed_);
    ASSIGN_OR_RETURN(const spec::Scenario outline, name_ ? changes_.Load(*name_) : changes_.Apply({}));
    ASSIGN_OR_RETURN(spec::Scenario scenario, search::MakeUp(outline, outline.seed));

    ProgressLine line(console);
    const auto progress = [&line](Duration now, Duration goal) {
      now < goal ? line.Show(Seconds(now) / Seconds(goal), fmt::format("{} of {}", Rounded(now), Rounded(goal)))
                 : line.Clear();
    };
    shell::Session session(std::move(scenario), progress);
    RETURN_IF_ERROR(session.Open());
    const bool typed = isatty(STDIN_FILENO) != 0 && isatty(STDOUT_FILENO) != 0;
    return typed ? shell::Converse(session, console) : shell::RunScript(session, std::cin, console);
  }

 private:
  std::optional<std::string> name_;
  std::optional<std::string> seed_;
  ScenarioArguments changes_;
};

}  // namespace

std::unique_ptr<Command> NewShellCommand() { return std::make_unique<ShellCommand>(); }

}  // namespace tabletop::cli
