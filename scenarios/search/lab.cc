#include "scenarios/search/lab.h"

#include <memory>

#include "engine/runtime/codec.h"
#include "scenarios/search/journal.h"

namespace tabletop::search {
namespace {

// A run is getting somewhere while its simulated time moves on. So a simulated month may take as long as it needs,
// and a loop is caught even if it goes through the scheduler.
class Pulse : public sim::Observer {
 public:
  void OnEvent(Time now, const sim::Process& /*process*/, const Event& /*event*/) override { Feel(now, last_event_); }
  void OnProgress(const runner::Progress& progress) { Feel(Time(progress.elapsed), last_report_); }

 private:
  static constexpr Duration kLeastAdvance = 10ms;

  static void Feel(Time now, Time& last) {
    if (std::chrono::abs(now - last) < kLeastAdvance) return;
    last = now;
    ShowProgress();
  }

  Time last_event_;
  Time last_report_;
};

runner::Result RunWatched(const RunFunction& run, const spec::Scenario& scenario, Journal* journal = nullptr) {
  Pulse pulse;
  runner::Options options{.observers = {&pulse}, .message_observer = journal};
  options.progress = [&pulse](const runner::Progress& progress) { pulse.OnProgress(progress); };
  if (journal != nullptr) options.observers.push_back(journal);
  return run(scenario, options);
}

// Both runs are in one process. Two forks of one parent would agree even on addresses and on leftover globals, which
// are the very things to catch.
runner::Result RunTwice(const RunFunction& run, const spec::Scenario& scenario) {
  Journal journal;
  runner::Result first = RunWatched(run, scenario, &journal);
  journal.Rewind();
  const runner::Result second = RunWatched(run, scenario, &journal);
  if (Encode(first) != Encode(second)) {
    // It comes first, because it casts doubt on every other verdict.
    first.checks.insert(first.checks.begin(), {std::string(kDeterminismCheck), false, journal.Difference()});
  }
  return first;
}

std::string Conduct(const RunFunction& run, const Trial& trial) {
  runner::Result result = trial.twice ? RunTwice(run, trial.scenario) : RunWatched(run, trial.scenario);
  if (trial.check_probes) {
    const auto watched = [&](const spec::Scenario& nearby) { return RunWatched(run, nearby); };
    result.checks.push_back(runner::CheckProbes(trial.scenario, result, watched));
  }
  return Encode(result);
}

runner::Result ToResult(Ending ending, uint64_t seed) {
  if (ending.how == Ending::How::kReturned) return Decode<runner::Result>(ending.text).value();
  const std::string_view check = ending.how == Ending::How::kStalled ? kEndlessLoopCheck : kCrashCheck;
  return {.seed = seed, .checks = {{std::string(check), false, std::move(ending.text)}}};
}

}  // namespace

bool RanToEnd(const runner::Result& result) {
  return FindFailure(result, kCrashCheck) == nullptr && FindFailure(result, kEndlessLoopCheck) == nullptr;
}

const runner::Verdict* FindFailure(const runner::Result& result, std::string_view check) {
  for (const runner::Verdict& verdict : result.checks) {
    if (verdict.name == check && !verdict.passed) return &verdict;
  }
  return nullptr;
}

absl::Status Lab::Run(const std::function<std::optional<Trial>()>& next, Clock::time_point deadline) {
  const auto next_job = [&]() -> std::optional<Pool::Job> {
    std::optional<Trial> given = next();
    if (!given) return std::nullopt;
    const auto trial = std::make_shared<const Trial>(*std::move(given));
    const auto take = [trial](Ending ending) {
      const Duration cpu = ending.cpu;
      return trial->take(trial->scenario, ToResult(std::move(ending), trial->scenario.seed), cpu);
    };
    return Pool::Job{[this, trial] { return Conduct(run_, *trial); }, take};
  };
  return pool_.Run(next_job, deadline);
}

absl::StatusOr<runner::Result> Lab::RunOne(const spec::Scenario& scenario, bool twice) {
  absl::StatusOr<runner::Result> taken = absl::CancelledError("interrupted");
  std::optional<Trial> trial = Trial{.scenario = scenario, .twice = twice};
  trial->take = [&](const spec::Scenario&, const runner::Result& result, Duration) {
    taken = result;
    return true;
  };
  RETURN_IF_ERROR(Run([&] { return std::exchange(trial, std::nullopt); }));
  return taken;
}

}  // namespace tabletop::search
