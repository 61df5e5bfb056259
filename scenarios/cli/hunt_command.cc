#include <fmt/core.h>

#include <algorithm>
#include <ostream>

#include "engine/console/text.h"
#include "faults/bugs.h"
#include "scenarios/cli/progress_line.h"
#include "scenarios/cli/search_arguments.h"
#include "scenarios/search/output/json.h"
#include "scenarios/search/output/prose.h"
#include "scenarios/search/random_scenario.h"
#include "scenarios/spec/mystery.h"

namespace tabletop::cli {
namespace {

class HuntCommand : public Command {
 public:
  std::vector<Argument> Arguments() override {
    return {{"--bug NAME", &bugs_, "Hunt only this one; may be repeated (default: all)"},
            {"--limit TIME", &cpu_limit_, "Give up on a bug after this much CPU time (default: 10m)"},
            {"--seeds A..B", &seeds_, "The seeds to try, in order (default: from 1 on)"},
            {"--shrink", &shrink_, "Shrink each failure too"},
            {"--out DIR", &directory_, "Save each failure's scenario there, as BUG.toml"},
            lab_.JobsArgument(),
            lab_.StallArgument(),
            {"--json", &json_, "Print the table as JSON"}};
  }

  absl::StatusOr<Exit> Execute(const Console& console) override {
    RETURN_IF_ERROR(ChooseBugs());
    ASSIGN_OR_RETURN(const search::Pool::Options pool, lab_.Read());
    ASSIGN_OR_RETURN(search::HuntOptions options, ReadOptions());

    ProgressLine bar(console);
    search::Lab lab(pool);
    std::vector<search::Catch> catches;
    options.progress = [&](const search::Catch& caught) {
      bar.Show(static_cast<double>(catches.size()) / bugs_.size(),
               fmt::format("{}, {}", caught.bug, Counted(caught.seeds, "seed")));
    };
    for (const std::string& bug : bugs_) {
      absl::StatusOr<search::Catch> caught = search::Hunt(lab, search::RandomOutline(), bug, options);
      if (lab.interrupted()) break;
      RETURN_IF_ERROR(caught.status());
      catches.push_back(*std::move(caught));
    }
    bar.Clear();

    console.out << (json_ ? search::ToJson(catches) : search::Tell(catches));
    const auto is_clean = [](const search::Catch& caught) { return caught.failure && caught.broken_seeds.empty(); };
    return std::ranges::count_if(catches, is_clean) == std::ssize(bugs_) ? Exit::kPassed : Exit::kFailed;
  }

 private:
  absl::Status ChooseBugs() {
    for (const std::string& bug : bugs_) RETURN_IF_ERROR(spec::CheckBug(bug));
    if (bugs_.empty()) {
      for (const faults::Bug& bug : faults::PlantedBugs()) bugs_.emplace_back(bug.name);
    }
    return absl::OkStatus();
  }

  absl::StatusOr<search::HuntOptions> ReadOptions() const {
    search::HuntOptions options{.directory = directory_.value_or("")};
    ASSIGN_OR_RETURN(options.seeds, ReadSeeds(seeds_, {}));
    RETURN_IF_ERROR(ReadOption({"--limit", Bounded{&options.cpu_limit, 1ms, kForever}}, cpu_limit_));
    if (shrink_) options.shrink.emplace();
    if (directory_) RETURN_IF_ERROR(search::MakeDirectory(*directory_));
    return options;
  }

  std::vector<std::string> bugs_;
  LabArguments lab_;
  std::optional<std::string> cpu_limit_;
  std::optional<std::string> seeds_;
  std::optional<std::string> directory_;
  bool shrink_ = false;
  bool json_ = false;
};

}  // namespace

std::unique_ptr<Command> NewHuntCommand() { return std::make_unique<HuntCommand>(); }

}  // namespace tabletop::cli
