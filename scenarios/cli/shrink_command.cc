#include <fmt/core.h>

#include <ostream>

#include "engine/console/text.h"
#include "scenarios/cli/progress_line.h"
#include "scenarios/cli/scenario_arguments.h"
#include "scenarios/cli/search_arguments.h"
#include "scenarios/search/output/json.h"
#include "scenarios/search/output/prose.h"
#include "scenarios/spec/scenario_file.h"

namespace tabletop::cli {
namespace {

class ShrinkCommand : public Command {
 public:
  std::vector<Argument> Arguments() override {
    return {{"SCENARIO", &scenario_, "A scenario that fails, such as one that a sweep saved"},
            {"--out FILE", &file_, "Where the smallest one that fails the same check is saved"},
            {"--seed N", &seed_, "The seed under which it fails (default: the scenario's)"},
            changes_.BugArgument(),
            changes_.SetArgument(),
            {"--for TIME", &time_limit_, "Stop after this much real time (default: 50s)"},
            lab_.JobsArgument(),
            lab_.StallArgument(),
            {"--json", &json_, "Print the outcome as JSON"}};
  }

  absl::StatusOr<Exit> Execute(const Console& console) override {
    if (seed_) changes_.overrides.push_back("seed=" + *seed_);
    ASSIGN_OR_RETURN(const spec::Scenario scenario, changes_.Load(scenario_));
    ASSIGN_OR_RETURN(const search::Pool::Options pool, lab_.Read());
    search::ShrinkOptions options;
    RETURN_IF_ERROR(ReadOption({"--for", Bounded{&options.time_limit, 1ms, kForever}}, time_limit_));

    ProgressLine bar(console);
    options.improved = [&](const search::Shrunk& shrunk) {
      bar.Show(Seconds(shrunk.wall) / Seconds(options.time_limit), search::Tell(search::SizeOf(shrunk.best.scenario)));
      return spec::Save(shrunk.best.scenario, file_);
    };
    search::Lab lab(pool);
    ASSIGN_OR_RETURN(const search::Shrunk shrunk, search::Shrink(lab, scenario, options));
    bar.Clear();

    const std::string replay = Printable(fmt::format("Replay:    tabletop run {}\n", ShellWord(file_)));
    console.out << (json_ ? search::ToJson(shrunk, file_) : search::Tell(shrunk) + replay);
    return Exit::kPassed;
  }

 private:
  std::string scenario_;
  std::string file_;
  ScenarioArguments changes_;
  LabArguments lab_;
  std::optional<std::string> seed_;
  std::optional<std::string> time_limit_;
  bool json_ = false;
};

}  // namespace

std::unique_ptr<Command> NewShrinkCommand() { return std::make_unique<ShrinkCommand>(); }

}  // namespace tabletop::cli
