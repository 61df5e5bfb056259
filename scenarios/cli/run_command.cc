#include <absl/strings/numbers.h>
#include <fmt/core.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <filesystem>
#include <fstream>

#include "engine/console/text.h"
#include "scenarios/cli/command.h"
#include "scenarios/cli/progress_line.h"
#include "scenarios/cli/scenario_arguments.h"
#include "scenarios/cli/trace_arguments.h"
#include "scenarios/real/run.h"
#include "scenarios/report/json.h"
#include "scenarios/report/page/reporter.h"
#include "scenarios/report/story.h"
#include "scenarios/runner/deployment.h"
#include "scenarios/runner/run.h"
#include "scenarios/search/random_scenario.h"

namespace tabletop::cli {
namespace {

// A file that a run is recorded to, if its option was given.
struct Recording {
  std::optional<std::string> path;
  std::ofstream file;

  // `taken` are the command's other files, which a slip of the hand must not overwrite.
  absl::Status Open(const std::vector<std::optional<std::string>>& taken) {
    if (!path) return absl::OkStatus();
    for (const std::optional<std::string>& other : taken) {
      if (std::error_code missing; other && std::filesystem::equivalent(*path, *other, missing)) {
        return absl::InvalidArgumentError(fmt::format("{}: the command uses that file twice; name another", *path));
      }
    }
    file.open(*path, std::ios::binary);
    return Flush();
  }

  absl::Status Flush() {
    if (!path || file.flush()) return absl::OkStatus();
    return absl::InvalidArgumentError(fmt::format("{}: cannot write it: {}", *path, std::strerror(errno)));
  }
};

class RunCommand : public Command {
 public:
  std::vector<Argument> Arguments() override {
    std::vector<Argument> arguments = {
        {"SCENARIO", &name_, kScenarioHelp},
        {"--seed N", &seed_, "Run under this seed, and not the scenario's own"},
        changes_.SetArgument(),
        changes_.BugArgument(),
        {"--json", &json_, "Print the result as JSON"},
        {"--real", &real_, "Run it on real processes of tabletopd, on loopback and in real time"},
        {"--report FILE.html", &report_.path, "Write a web page that shows the run, and explains a failure"},
        {"--report-operations WHICH", &wishes_, "Add to the page those of a row or client: TABLE/KEY, client-3@20s"},
        {"--history FILE", &history_.path, "Record every operation, for `tabletop check`"},
        {"--trace FILE", &trace_.path, "Record every event, as JSON Lines"}};
    std::ranges::copy(tracing_.Arguments(), std::back_inserter(arguments));
    return arguments;
  }

  absl::StatusOr<Exit> Execute(const Console& console) override {
    ASSIGN_OR_RETURN(const TracePlan plan, tracing_.Plan(trace_.path.has_value()));
    ASSIGN_OR_RETURN(std::vector<page::Wish> wishes, ParseWishes());
    ASSIGN_OR_RETURN(const spec::Scenario scenario, LoadScenario());
    if (real_ && (report_.path || trace_.path)) {
      return absl::InvalidArgumentError("--report and --trace need the simulator; with --real, use --history");
    }
    RETURN_IF_ERROR(history_.Open({name_}));
    RETURN_IF_ERROR(trace_.Open({name_, history_.path}));
    RETURN_IF_ERROR(report_.Open({name_, history_.path, trace_.path}));

    std::optional<page::Reporter> reporter;
    if (report_.path) reporter.emplace(scenario, std::move(wishes));
    ASSIGN_OR_RETURN(const runner::Result result, RunScenario(scenario, plan, reporter, console));
    const std::string replay = fmt::format("tabletop run {} --seed {}{}{}", ShellWord(name_), scenario.seed,
                                           changes_.Format(), real_ ? " --real" : "");
    console.out << (json_ ? report::ToJson(result) : report::Story(scenario, result, replay)) << std::flush;
    if (reporter) RETURN_IF_ERROR(WriteReport(*reporter, scenario, result, replay, console));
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

  absl::StatusOr<std::vector<page::Wish>> ParseWishes() const {
    const auto refuse = [](std::string_view why) {
      return absl::InvalidArgumentError(fmt::format("--report-operations{}", why));
    };
    if (!wishes_.empty() && !report_.path) return refuse(" needs --report FILE.html");
    if (wishes_.size() > page::kMaxWishes) return refuse(fmt::format(" may be given {} times", page::kMaxWishes));
    std::vector<page::Wish> wishes;
    for (const std::string& text : wishes_) {
      absl::StatusOr<page::Wish> wish = page::Wish::Parse(text);
      if (!wish.ok()) return refuse(fmt::format(": {}", MessageOf(wish.status())));
      wishes.push_back(*std::move(wish));
    }
    return wishes;
  }

  absl::StatusOr<runner::Result> RunScenario(const spec::Scenario& scenario, const TracePlan& plan,
                                             std::optional<page::Reporter>& reporter, const Console& console) {
    ProgressLine line(console);
    runner::Options options{.history = history_.path ? &history_.file : nullptr};
    options.progress = [&](const runner::Progress& progress) { ShowStage(line, "", progress, scenario.duration); };
    std::optional<runner::Trace> trace;
    if (trace_.path) {
      const rpc::ClusterId cluster = runner::Configure(scenario, scenario.cluster.Place()).id;
      plan.Attach(trace.emplace(trace_.file, cluster, plan.filter, plan.format), options);
    }
    if (reporter) reporter->Watch(options);

    ASSIGN_OR_RETURN(runner::Result result, real_ ? real::Run(scenario, options) : runner::Run(scenario, options));
    line.Clear();
    if (trace && trace->lines() == 0) console.err << "the trace is empty: nothing matched all of its filters\n";
    trace.reset();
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

  absl::Status WriteReport(page::Reporter& reporter, const spec::Scenario& scenario, const runner::Result& result,
                           std::string_view replay, const Console& console) {
    ProgressLine line(console);
    report_.file << page::ToHtml(reporter.Conclude(result, replay, [&](const runner::Progress& progress) {
      ShowStage(line, "again, for the report: ", progress, scenario.duration);
    }));
    line.Clear();
    RETURN_IF_ERROR(report_.Flush());
    for (const std::string& wish : reporter.Unmet()) {
      console.err << fmt::format("--report-operations: no operation matched {}\n", Quote(wish));
    }
    if (!json_) console.out << fmt::format("Report    {}\n", Printable(*report_.path));
    return absl::OkStatus();
  }

  static void ShowStage(ProgressLine& line, std::string prefix, const runner::Progress& progress, Duration duration) {
    switch (progress.stage) {
      case runner::Progress::Stage::kBooting:
        return line.Show(0, prefix.append("booting and loading tables"));
      case runner::Progress::Stage::kRunning:
        return line.Show(Seconds(progress.elapsed) / Seconds(duration),
                         fmt::format("{}{} of {}", prefix, Rounded(progress.elapsed), Rounded(duration)));
      case runner::Progress::Stage::kRecovering:
        return line.Show(1, prefix.append("recovering and reading every row back"));
    }
  }

  std::string name_;
  std::optional<std::string> seed_;
  ScenarioArguments changes_;
  bool json_ = false;
  bool real_ = false;
  Recording history_;
  Recording trace_;
  TraceArguments tracing_;
  Recording report_;
  std::vector<std::string> wishes_;
};

}  // namespace

std::unique_ptr<Command> NewRunCommand() { return std::make_unique<RunCommand>(); }

}  // namespace tabletop::cli
