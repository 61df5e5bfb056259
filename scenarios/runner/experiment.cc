#include "scenarios/runner/experiment.h"

#include <fmt/core.h>

#include <algorithm>
#include <optional>

#include "faults/switchboard/switchboard.h"
#include "scenarios/checks/panel.h"
#include "scenarios/history/history_file.h"
#include "scenarios/runner/accountant.h"
#include "scenarios/runner/chronicle.h"
#include "scenarios/runner/deployment.h"
#include "scenarios/runner/expectations.h"
#include "scenarios/runner/occupancy.h"
#include "scenarios/runner/rate_meter.h"
#include "scenarios/runner/step_report.h"
#include "scenarios/runner/trace.h"
#include "scenarios/runner/two_sites.h"
#include "scenarios/runner/write_meter.h"
#include "scenarios/spec/mystery.h"
#include "scenarios/workloads/load.h"

namespace tabletop::runner {
namespace {

constexpr uint64_t kStepsPerGlance = 4096;

thread_local const sim::Simulator* youngest_simulator = nullptr;

struct StageBegan {
  static constexpr std::string_view kName = "run.stage";
  std::string stage;
  TT_FIELDS(stage);
};

// In the order of Progress::Stage.
constexpr const char* kStageNames[] = {"booting", "running", "recovering"};

// All that watches a run in order to judge and measure it.
struct Witnesses {
  Witnesses(sim::Simulator& watched, const roles::ClusterConfig& config, const faults::Injector& injector)
      : simulator(watched), panel(watched, config), accountant(watched, injector, panel.recovery_limit()) {
    for (sim::Observer* observer : observers()) simulator.AddObserver(*observer);
  }
  ~Witnesses() {
    for (sim::Observer* observer : observers()) simulator.RemoveObserver(*observer);
  }

  std::vector<sim::Observer*> observers() { return {&chronicle, &occupancy, &writes, &rates, &accountant}; }
  std::vector<history::Sink*> sinks() { return {&panel, &occupancy, &writes, &rates, &accountant}; }

  sim::Simulator& simulator;
  checks::Panel panel;
  Accountant accountant;
  Chronicle chronicle{simulator};
  Occupancy occupancy;
  WriteMeter writes;
  RateMeter rates;
};

std::vector<Verdict> ToVerdicts(const std::vector<checks::Result>& results) {
  std::vector<Verdict> verdicts;
  verdicts.reserve(results.size());
  for (const checks::Result& result : results) verdicts.push_back({result.name, result.passed, result.detail});
  return verdicts;
}

}  // namespace

class Experiment::Stages {
 public:
  Stages(spec::Scenario scenario, Options options, Terms terms);

  absl::Status Boot();
  bool AdvanceTo(Time limit, const std::function<bool()>& done);
  Result Conclude();

 private:
  friend class Experiment;

  void Open();
  std::vector<Verdict> Recover();
  void Begin(Progress::Stage stage);
  bool ShouldStop();
  bool AwaitLoad();
  Duration Patience() const;
  std::vector<Verdict> CutShort(std::optional<Verdict> cause = std::nullopt);
  void Measure(Result& result) const;

  const spec::Scenario scenario_;
  const Options options_;
  const Terms terms_;
  const spec::Seats seats_ = scenario_.cluster.Place();
  const roles::ClusterConfig config_ = Configure(scenario_, seats_);
  // Older than the switchboard, which so serves both sites.
  const std::unique_ptr<Experiment> second_site_ =
      scenario_.cluster.sites == 1 ? nullptr
                                   : std::make_unique<Experiment>(ScenarioOfSecondSite(scenario_), Options(), terms_);
  faults::Switchboard switchboard_{scenario_.seed, spec::Unmask(scenario_.bug), scenario_.nudges};
  std::optional<history::Writer> history_;
  std::optional<Trace> trace_;

  sim::Simulator simulator_{scenario_.seed, scenario_.cluster.topology(), scenario_.cluster.hardware,
                            terms_.wall_start};
  faults::Injector injector_{simulator_};
  // An endless run has them only to boot.
  std::optional<Witnesses> witnesses_{std::in_place, simulator_, config_, injector_};
  std::vector<history::Sink*> sinks_ = options_.sinks;
  std::optional<workloads::Load> load_;
  std::optional<steps::Performer> performer_;
  std::optional<TwoSites> sites_;

  Progress::Stage stage_ = Progress::Stage::kBooting;
  std::optional<Verdict> failed_boot_;
  Time origin_;
  double imbalance_ = 0;  // When the load stopped.
  uint64_t steps_ = 0;
  bool stopping_ = false;
};

Experiment::Stages::Stages(spec::Scenario scenario, Options options, Terms terms)
    : scenario_(std::move(scenario)), options_(std::move(options)), terms_(terms) {
  TT_CHECK(!scenario_.random.any());
  for (sim::Observer* observer : options_.observers) simulator_.AddObserver(*observer);
  if (options_.trace != nullptr) simulator_.AddObserver(trace_.emplace(*options_.trace, config_.id));
  simulator_.SetMessageObserver(trace_ && options_.trace_messages ? &*trace_ : options_.message_observer);
  Deploy(simulator_, seats_, config_, injector_);

  std::vector<const workloads::Workload*> workloads;
  workloads.reserve(scenario_.workloads.size());
  for (const spec::Workload& workload : scenario_.workloads) workloads.push_back(workload.get());
  if (!terms_.endless) std::ranges::copy(witnesses_->sinks(), std::back_inserter(sinks_));
  if (options_.history != nullptr) sinks_.push_back(&history_.emplace(*options_.history));
  load_.emplace(simulator_, config_, workloads, sinks_);
}

absl::Status Experiment::Stages::Boot() {
  Begin(Progress::Stage::kBooting);
  load_->Prepare();
  // With no workload there is no table to wait for.
  const auto serves = [this] { return !scenario_.cluster.has_tables() || witnesses_->chronicle.root_is_served(); };
  const bool booted = AwaitLoad() && simulator_.RunUntil(serves, simulator_.Now() + Patience()) &&
                      (second_site_ == nullptr || second_site_->Boot().ok());
  if (stopping_) return absl::AbortedError("a check failed while the cluster booted");
  if (!booted) {
    failed_boot_ = Verdict{"boot", false,
                           fmt::format("with no fault yet, the cluster did not serve its tables within {}; see whether "
                                       "[settings] and [cluster] can work together",
                                       FormatDuration(simulator_.Now().time_since_epoch()))};
    return absl::FailedPreconditionError(failed_boot_->detail);
  }
  Open();
  return absl::OkStatus();
}

void Experiment::Stages::Open() {
  origin_ = simulator_.Now();
  Begin(Progress::Stage::kRunning);
  if (terms_.endless) {
    witnesses_.reset();
    injector_.KeepNoRecord();
  } else {
    witnesses_->chronicle.Open();
    witnesses_->occupancy.CountLoadFrom(origin_ + scenario_.duration - scenario_.duration / 10);
    witnesses_->writes.MeasureFrom(origin_ + scenario_.expect.writes_from);
    witnesses_->rates.Open(origin_, scenario_.duration);
    witnesses_->panel.ClusterServes();
  }
  load_->Start();
  if (second_site_ != nullptr) sites_.emplace(scenario_, simulator_, config_, *second_site_, !terms_.endless);
  injector_.Start(FaultsAt(0, scenario_.faults));
  performer_.emplace(simulator_, config_, injector_, spec::KnownAtStart(scenario_), sinks_);
  for (const steps::Step& step : scenario_.steps) TT_CHECK(performer_->Add(step).ok());
}

// The start of an advance gives every process a turn, which changes nothing only if no work is left in that instant.
bool Experiment::Stages::AdvanceTo(Time limit, const std::function<bool()>& done) {
  TT_CHECK(stage_ == Progress::Stage::kRunning);
  bool reached = false;
  const auto should_pause = [&] {
    reached = reached || (done && done());
    return ShouldStop() || ((reached || performer_->answered()) && simulator_.NextDue() > simulator_.Now());
  };
  do {
    simulator_.RunUntil(should_pause, std::min(limit, performer_->NextDue()));
  } while (!stopping_ && performer_->Attend());
  return reached;
}

Result Experiment::Stages::Conclude() {
  TT_CHECK(!terms_.endless);
  Result result{.seed = scenario_.seed,
                .checks = stage_ == Progress::Stage::kBooting ? CutShort(failed_boot_) : Recover()};
  Measure(result);
  if (sites_) sites_->AddTo(result);
  if (performer_ && !stopping_) ReportSteps(*performer_, result);
  const bool whole = stage_ == Progress::Stage::kRecovering && !stopping_;
  if (whole && !scenario_.expect.bounds.empty()) result.checks.push_back(CheckBounds(scenario_.expect.bounds, result));
  return result;
}

std::vector<Verdict> Experiment::Stages::Recover() {
  checks::Panel& panel = witnesses_->panel;
  if (!performer_->idle() && !stopping_) AdvanceTo(kNever, [this] { return performer_->idle(); });
  imbalance_ = witnesses_->occupancy.Imbalance(simulator_.topology().machines());
  injector_.LiftAll();
  switchboard_.StopNudging();
  if (stopping_) return CutShort();

  if (sites_) sites_->ConcludeSecondSite();
  Begin(Progress::Stage::kRecovering);
  panel.FaultsLifted();
  load_->Finish(panel.recovery_limit());
  performer_->ReadBack(panel.recovery_limit());
  const bool read_back = AwaitLoad();
  if (stopping_) return CutShort();
  if (!read_back) {
    return CutShort(Verdict{"read-back", false,
                            fmt::format("the last operations made no progress for {}", FormatDuration(Patience()))});
  }
  const std::optional<Verdict> convergence = sites_ ? std::optional(sites_->Converge()) : std::nullopt;
  std::vector<Verdict> verdicts = ToVerdicts(panel.Conclude());
  if (convergence) verdicts.push_back(*convergence);
  return verdicts;
}

void Experiment::Stages::Begin(Progress::Stage stage) {
  stage_ = stage;
  simulator_.director().env().Emit(StageBegan{kStageNames[static_cast<size_t>(stage)]});
}

// Called after every step.
bool Experiment::Stages::ShouldStop() {
  if (++steps_ % kStepsPerGlance != 0) return stopping_;
  if (options_.progress) options_.progress({stage_, simulator_.Now() - origin_});
  stopping_ = options_.stop_at_failure && witnesses_ && witnesses_->panel.failed();
  return stopping_;
}

// A preload or a read-back may be as long as it needs, so long as operations keep succeeding. Gives false if they stop.
bool Experiment::Stages::AwaitLoad() {
  const auto busy = [this] { return load_->busy() || (performer_ && performer_->reading_back()); };
  const auto successes = [this] { return load_->figures().ok + (performer_ ? performer_->figures().ok : 0); };
  for (int64_t ok = successes();;) {
    const Time limit = simulator_.Now() + Patience();
    if (simulator_.RunUntil([&] { return ShouldStop() || !busy(); }, limit)) return true;
    const int64_t before = std::exchange(ok, successes());
    if (ok == before) return false;
  }
}

// Long enough for the load to give up by itself, which lets the checks say which rows were not served.
Duration Experiment::Stages::Patience() const {
  Duration deadline{};
  for (const spec::Workload& workload : scenario_.workloads) deadline = std::max(deadline, workload->options.deadline);
  return 2 * (witnesses_->panel.recovery_limit() + deadline);
}

std::vector<Verdict> Experiment::Stages::CutShort(std::optional<Verdict> cause) {
  load_->Abandon();
  if (performer_) performer_->Abandon();
  std::vector<Verdict> failures = ToVerdicts(witnesses_->panel.Failures());
  if (cause) failures.push_back(*std::move(cause));
  return failures;
}

void Experiment::Stages::Measure(Result& result) const {
  result.digest = simulator_.digest();
  result.machines = simulator_.topology().machines();
  result.boot = origin_.time_since_epoch();
  result.simulated = simulator_.Now().time_since_epoch();
  result.events = simulator_.counters().steps + simulator_.counters().events;
  result.messages = simulator_.counters().messages;
  result.beyond_budget = injector_.beyond_budget();
  result.budget_breach = injector_.budget_excess();
  witnesses_->chronicle.WriteTo(result);
  witnesses_->rates.WriteTo(result.gauges);
  result.write_p99 = witnesses_->writes.p99();
  result.write_slowdown = witnesses_->writes.slowdown();
  result.vacancy = witnesses_->occupancy.longest_vacancy();
  result.takeover = witnesses_->occupancy.longest_takeover();
  result.imbalance = imbalance_;
  result.TakeFigures(load_->figures());

  int64_t clients = 0;
  for (const spec::Workload& workload : scenario_.workloads) clients += workload->options.clients;
  result.account = witnesses_->accountant.Read(clients);
  result.account.closest_call = witnesses_->panel.closest_call();
  if (result.account.closest_call) result.account.closest_call->at -= result.boot;
}

Experiment::Experiment(spec::Scenario scenario, Options options, Terms terms)
    : stages_(std::make_unique<Stages>(std::move(scenario), std::move(options), terms)),
      older_(std::exchange(youngest_simulator, &simulator())) {}

Experiment::~Experiment() { youngest_simulator = older_; }

std::optional<Time> Experiment::NowOnThisThread() {
  return youngest_simulator == nullptr ? std::nullopt : std::optional(youngest_simulator->Now());
}

absl::Status Experiment::Boot() { return stages_->Boot(); }
Time Experiment::origin() const { return stages_->origin_; }
bool Experiment::AdvanceTo(Time limit, const std::function<bool()>& done) { return stages_->AdvanceTo(limit, done); }
std::vector<Verdict> Experiment::Failures() const {
  return stages_->witnesses_ ? ToVerdicts(stages_->witnesses_->panel.Failures()) : std::vector<Verdict>();
}
Result Experiment::Conclude() { return stages_->Conclude(); }

const spec::Scenario& Experiment::scenario() const { return stages_->scenario_; }
const roles::ClusterConfig& Experiment::config() const { return stages_->config_; }
sim::Simulator& Experiment::simulator() { return stages_->simulator_; }
faults::Injector& Experiment::injector() { return stages_->injector_; }
steps::Performer& Experiment::performer() { return *stages_->performer_; }

}  // namespace tabletop::runner
