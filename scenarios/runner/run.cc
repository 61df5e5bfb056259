#include "scenarios/runner/run.h"

#include <fmt/core.h>

#include <algorithm>
#include <optional>

#include "faults/injector.h"
#include "faults/switchboard/switchboard.h"
#include "scenarios/checks/panel.h"
#include "scenarios/history/history_file.h"
#include "scenarios/runner/chronicle.h"
#include "scenarios/runner/deployment.h"
#include "scenarios/runner/expectations.h"
#include "scenarios/runner/occupancy.h"
#include "scenarios/runner/trace.h"
#include "scenarios/runner/write_meter.h"
#include "scenarios/workloads/load.h"

namespace tabletop::runner {
namespace {

constexpr uint64_t kStepsPerGlance = 4096;

struct StageBegan {
  static constexpr std::string_view kName = "run.stage";
  std::string stage;
  TT_FIELDS(stage);
};

// In the order of Progress::Stage.
constexpr const char* kStageNames[] = {"booting", "running", "recovering"};

class Experiment {
 public:
  Experiment(const spec::Scenario& scenario, const Options& options);

  Result Conduct();

 private:
  std::vector<Verdict> RunStages();
  void Begin(Progress::Stage stage);
  bool ShouldStop();
  bool AwaitLoad();
  Duration Patience() const;
  std::vector<Verdict> CutShort(std::optional<Verdict> cause = std::nullopt);
  void Measure(Result& result) const;

  const spec::Scenario& scenario_;
  const Options& options_;
  const spec::Seats seats_ = scenario_.cluster.Place();
  const roles::ClusterConfig config_ = Configure(scenario_, seats_);
  faults::Switchboard switchboard_{scenario_.seed, scenario_.bug, scenario_.nudges};
  std::optional<history::Writer> history_;
  std::optional<Trace> trace_;

  sim::Simulator simulator_{scenario_.seed, scenario_.cluster.topology(), scenario_.cluster.hardware};
  Chronicle chronicle_{simulator_};
  Occupancy occupancy_;
  WriteMeter writes_;
  faults::Injector injector_{simulator_};
  checks::Panel panel_{simulator_, config_};
  std::optional<workloads::Load> load_;

  Progress::Stage stage_ = Progress::Stage::kBooting;
  Time origin_;           // When the cluster first served.
  double imbalance_ = 0;  // When the load stopped.
  uint64_t steps_ = 0;
  bool stopping_ = false;
};

std::vector<Verdict> ToVerdicts(const std::vector<checks::Result>& results) {
  std::vector<Verdict> verdicts;
  verdicts.reserve(results.size());
  for (const checks::Result& result : results) verdicts.push_back({result.name, result.passed, result.detail});
  return verdicts;
}

Experiment::Experiment(const spec::Scenario& scenario, const Options& options)
    : scenario_(scenario), options_(options) {
  simulator_.AddObserver(chronicle_);
  simulator_.AddObserver(occupancy_);
  simulator_.AddObserver(writes_);
  for (sim::Observer* observer : options.observers) simulator_.AddObserver(*observer);
  if (options.trace != nullptr) simulator_.AddObserver(trace_.emplace(*options.trace, config_.id));
  simulator_.SetMessageObserver(trace_ && options.trace_messages ? &*trace_ : options.message_observer);
  Deploy(simulator_, seats_, config_, injector_);

  std::vector<const workloads::Workload*> workloads;
  workloads.reserve(scenario.workloads.size());
  for (const spec::Workload& workload : scenario.workloads) workloads.push_back(workload.get());
  std::vector<history::Sink*> sinks = options.sinks;
  sinks.insert(sinks.end(), {&panel_, &occupancy_, &writes_});
  if (options.history != nullptr) sinks.push_back(&history_.emplace(*options.history));
  load_.emplace(simulator_, config_, workloads, std::move(sinks));
}

Result Experiment::Conduct() {
  Result result{.seed = scenario_.seed, .checks = RunStages()};
  Measure(result);
  const bool whole = stage_ == Progress::Stage::kRecovering && !stopping_;
  if (whole && !scenario_.expect.bounds.empty()) result.checks.push_back(CheckBounds(scenario_.expect.bounds, result));
  return result;
}

std::vector<Verdict> Experiment::RunStages() {
  Begin(Progress::Stage::kBooting);
  load_->Prepare();
  // With no workload there is no table to wait for.
  const bool booted =
      AwaitLoad() && simulator_.RunUntil([this] { return chronicle_.root_is_served(); }, simulator_.Now() + Patience());
  if (stopping_) return CutShort();
  if (!booted) {
    return CutShort(
        Verdict{"boot", false,
                fmt::format("with no fault yet, the cluster did not serve its tables within {}; see whether "
                            "[settings] and [cluster] can work together",
                            FormatDuration(simulator_.Now().time_since_epoch()))});
  }

  origin_ = simulator_.Now();
  Begin(Progress::Stage::kRunning);
  chronicle_.Open();
  occupancy_.CountLoadFrom(origin_ + scenario_.duration - scenario_.duration / 10);
  writes_.MeasureFrom(origin_ + scenario_.expect.writes_from);
  panel_.ClusterServes();
  load_->Start();
  injector_.Start(scenario_.faults);
  simulator_.RunUntil([this] { return ShouldStop(); }, origin_ + scenario_.duration);
  imbalance_ = occupancy_.Imbalance(simulator_.topology().machines());
  injector_.LiftAll();
  switchboard_.StopNudging();
  if (stopping_) return CutShort();

  Begin(Progress::Stage::kRecovering);
  panel_.FaultsLifted();
  load_->Finish(panel_.recovery_limit());
  const bool read_back = AwaitLoad();
  if (stopping_) return CutShort();
  if (!read_back) {
    return CutShort(Verdict{"read-back", false,
                            fmt::format("the last operations made no progress for {}", FormatDuration(Patience()))});
  }
  return ToVerdicts(panel_.Conclude());
}

void Experiment::Begin(Progress::Stage stage) {
  stage_ = stage;
  simulator_.director().env().Emit(StageBegan{kStageNames[static_cast<size_t>(stage)]});
}

// Called after every step.
bool Experiment::ShouldStop() {
  if (++steps_ % kStepsPerGlance != 0) return stopping_;
  if (options_.progress) options_.progress({stage_, simulator_.Now() - origin_});
  stopping_ = options_.stop_at_failure && panel_.failed();
  return stopping_;
}

// A preload or a read-back may be as long as it needs, so long as operations keep succeeding. Gives false if they stop.
bool Experiment::AwaitLoad() {
  for (int64_t ok = load_->figures().ok;;) {
    const Time limit = simulator_.Now() + Patience();
    if (simulator_.RunUntil([this] { return ShouldStop() || !load_->busy(); }, limit)) return true;
    const int64_t before = std::exchange(ok, load_->figures().ok);
    if (ok == before) return false;
  }
}

// Long enough for the load to give up by itself, which lets the checks say which rows were not served.
Duration Experiment::Patience() const {
  Duration deadline{};
  for (const spec::Workload& workload : scenario_.workloads) deadline = std::max(deadline, workload->options.deadline);
  return 2 * (panel_.recovery_limit() + deadline);
}

std::vector<Verdict> Experiment::CutShort(std::optional<Verdict> cause) {
  load_->Abandon();
  std::vector<Verdict> failures = ToVerdicts(panel_.Failures());
  if (cause) failures.push_back(*std::move(cause));
  return failures;
}

void Experiment::Measure(Result& result) const {
  result.digest = simulator_.digest();
  result.machines = simulator_.topology().machines();
  result.boot = origin_.time_since_epoch();
  result.simulated = simulator_.Now().time_since_epoch();
  result.events = simulator_.counters().steps + simulator_.counters().events;
  result.messages = simulator_.counters().messages;
  result.beyond_budget = injector_.beyond_budget();
  result.budget_breach = injector_.budget_excess();
  chronicle_.WriteTo(result);
  result.write_p99 = writes_.p99();
  result.write_slowdown = writes_.slowdown();
  result.vacancy = occupancy_.longest_vacancy();
  result.takeover = occupancy_.longest_takeover();
  result.imbalance = imbalance_;

  const workloads::Figures figures = load_->figures();
  result.ok = figures.ok;
  result.failed = figures.failed;
  result.unknown = figures.unknown;
  result.p50 = figures.p50;
  result.p99 = figures.p99;
  result.max_latency = figures.max_latency;
  result.availability = figures.availability;
  result.longest_outage = figures.longest_outage.length();
  for (const workloads::Disruption& disruption : figures.disruptions) {
    result.outages.push_back({disruption.start - result.boot, disruption.end - result.boot, disruption.longest});
  }
}

}  // namespace

Result Run(const spec::Scenario& scenario, const Options& options) {
  TT_CHECK(!scenario.random.any());
  return Experiment(scenario, options).Conduct();
}

}  // namespace tabletop::runner
