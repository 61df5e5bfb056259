#include <ostream>

#include "engine/console/text.h"
#include "scenarios/cli/progress_line.h"
#include "scenarios/cli/scenario_arguments.h"
#include "scenarios/cli/search_arguments.h"
#include "scenarios/search/output/json.h"
#include "scenarios/search/output/prose.h"

namespace tabletop::cli {
namespace {

class CompareCommand : public Command {
 public:
  std::vector<Argument> Arguments() override {
    return {{"FIRST", &names_.front(), kScenarioHelp},
            {"SECOND", &names_.back(), "The scenario to hold against it"},
            {"--seeds A..B", &seeds_, "Both ends included (default: 1..20)"},
            changes_.SetArgument(),
            lab_.JobsArgument(),
            lab_.StallArgument(),
            {"--json", &json_, "Print the comparison as JSON"}};
  }

  absl::StatusOr<Exit> Execute(const Console& console) override {
    ASSIGN_OR_RETURN(const spec::Scenario first, changes_.Load(names_.front()));
    ASSIGN_OR_RETURN(const spec::Scenario second, changes_.Load(names_.back()));
    ASSIGN_OR_RETURN(const search::Seeds seeds, ReadSeeds(seeds_, {1, 20}));
    ASSIGN_OR_RETURN(const search::Pool::Options pool, lab_.Read());

    ProgressLine bar(console);
    const auto progress = [&](uint64_t done) {
      bar.Show(static_cast<double>(done) / seeds.size(), Counted(done, "seed"));
    };
    search::Lab lab(pool);
    ASSIGN_OR_RETURN(const search::Comparison comparison, search::Compare(lab, {first, second}, seeds, progress));
    bar.Clear();

    console.out << (json_ ? search::ToJson(comparison, names_) : search::Tell(comparison, names_));
    return comparison.failures.front().empty() && comparison.failures.back().empty() ? Exit::kPassed : Exit::kFailed;
  }

 private:
  std::array<std::string, 2> names_;
  ScenarioArguments changes_;
  LabArguments lab_;
  std::optional<std::string> seeds_;
  bool json_ = false;
};

}  // namespace

std::unique_ptr<Command> NewCompareCommand() { return std::make_unique<CompareCommand>(); }

}  // namespace tabletop::cli
