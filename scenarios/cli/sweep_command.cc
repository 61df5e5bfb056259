#include <fmt/core.h>

#include <ostream>

#include "engine/console/text.h"
#include "scenarios/cli/progress_line.h"
#include "scenarios/cli/scenario_arguments.h"
#include "scenarios/cli/search_arguments.h"
#include "scenarios/search/output/json.h"
#include "scenarios/search/output/prose.h"
#include "scenarios/search/random_scenario.h"

namespace tabletop::cli {
namespace {

class SweepCommand : public Command {
 public:
  std::vector<Argument> Arguments() override {
    return {{"SCENARIO", &scenario_, "A scenario's file or name; without one, each seed makes up its own"},
            {"--seeds A..B", &seeds_, "Both ends included (default: 1..100, or from 1 on with --for)"},
            {"--for TIME", &time_limit_, "Start no seed after this much real time"},
            lab_.JobsArgument(),
            {"--shard I/N", &shard_, "Run only the Ith of N equal shares of the seeds"},
            changes_.BugArgument(),
            changes_.SetArgument(),
            {"--fail-fast", &fail_fast_, "Stop at the first seed that fails"},
            {"--out DIR", &directory_, "Where each failure's scenario is saved (default: out)"},
            {"--twice-every N", &twice_every_, "Run one seed in N twice, and compare; 0 for none (default: 20)"},
            lab_.StallArgument(),
            {"--list", &list_, "Print a line for each seed, with its digest"},
            {"--json", &json_, "Print the summary as JSON"}};
  }

  absl::StatusOr<Exit> Execute(const Console& console) override {
    ASSIGN_OR_RETURN(const spec::Scenario scenario,
                     scenario_ ? changes_.Load(*scenario_) : changes_.Apply(search::RandomOutline()));
    ASSIGN_OR_RETURN(const search::Pool::Options pool, lab_.Read());
    ASSIGN_OR_RETURN(search::SweepOptions options, ReadOptions());

    ProgressLine bar(console);
    options.progress = [&](const search::SweepSummary& summary, const runner::Result& result) {
      if (list_ && !json_) {
        bar.Clear();
        console.out << search::TellSeed(result) << std::flush;
      }
      bar.Show(std::max(static_cast<double>(summary.seeds) / options.seeds.size(),
                        Seconds(summary.wall) / Seconds(options.time_limit)),
               fmt::format("{}, {} failed", Counted(summary.seeds, "seed"), summary.failures.size()));
      return console.out.good();
    };
    search::Lab lab(pool);
    ASSIGN_OR_RETURN(const search::SweepSummary summary, search::Sweep(lab, scenario, options));
    bar.Clear();

    console.out << (json_ ? search::ToJson(summary) : search::Tell(summary) + Advice(summary));
    if (summary.seeds == 0 && summary.interrupted) return absl::CancelledError("interrupted before any seed had ended");
    return summary.failures.empty() ? Exit::kPassed : Exit::kFailed;
  }

 private:
  absl::StatusOr<search::SweepOptions> ReadOptions() const {
    search::SweepOptions options{.fail_fast = fail_fast_, .directory = directory_.value_or("out")};
    ASSIGN_OR_RETURN(options.seeds, ReadSeeds(seeds_, time_limit_ ? search::Seeds{} : search::Seeds{1, 100}));
    if (shard_) RETURN_IF_ERROR(AboutOption("--shard", options.seeds.Shard(*shard_)));
    RETURN_IF_ERROR(ReadOption({"--for", Bounded{&options.time_limit, 1ms, kForever}}, time_limit_));
    RETURN_IF_ERROR(ReadOption({"--twice-every", Bounded{&options.twice_every, 0, 1'000'000}}, twice_every_));
    // Better now than at the first failure, hours from now.
    if (directory_) RETURN_IF_ERROR(search::MakeDirectory(*directory_));
    return options;
  }

  static std::string Advice(const search::SweepSummary& summary) {
    if (summary.failures.empty()) return "";
    const auto& [seed, check, detail, file] = summary.failures.front();
    if (check == search::kDeterminismCheck) {
      return Printable(fmt::format("Replay:    tabletop sweep {} --seeds {} --twice-every 1\n", ShellWord(file), seed));
    }
    const std::string small = file.substr(0, file.rfind(".toml")) + "-small.toml";
    return Printable(fmt::format("Replay:    tabletop run {0}\nShrink:    tabletop shrink {0} --out {1}\n",
                                 ShellWord(file), ShellWord(small)));
  }

  std::optional<std::string> scenario_;
  ScenarioArguments changes_;
  LabArguments lab_;
  std::optional<std::string> seeds_;
  std::optional<std::string> time_limit_;
  std::optional<std::string> shard_;
  std::optional<std::string> directory_;
  std::optional<std::string> twice_every_;
  bool fail_fast_ = false;
  bool list_ = false;
  bool json_ = false;
};

}  // namespace

std::unique_ptr<Command> NewSweepCommand() { return std::make_unique<SweepCommand>(); }

}  // namespace tabletop::cli
