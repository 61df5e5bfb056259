#include "scenarios/real/run.h"

#include <absl/cleanup/cleanup.h>
#include <fmt/core.h>

#include <cstdlib>
#include <cstring>
#include <filesystem>

#include "nodes/host/deployment/local_cluster.h"
#include "scenarios/history/history_file.h"
#include "scenarios/history/judge.h"
#include "scenarios/real/one_loop_venue.h"
#include "scenarios/real/plan.h"
#include "scenarios/real/role_watch.h"
#include "scenarios/runner/expectations.h"
#include "scenarios/workloads/load.h"

namespace tabletop::real {
namespace {

using Stage = runner::Progress::Stage;

constexpr Duration kGlancePeriod = 50ms;

constexpr std::pair<std::string_view, std::unique_ptr<history::Judge> (*)()> kJudges[] = {
    {"lock-exclusion", history::NewLockExclusion},
    {"answers", history::NewAnswers},
    {"linearizability", history::NewLinearizability},
    {"records", history::NewRecords},
    {"durability", history::NewDurability}};

class RealRun {
 public:
  RealRun(const spec::Scenario& scenario, const runner::Options& options, const deployment::Cluster& cluster)
      : scenario_(scenario), options_(options), cluster_(cluster), result_{.seed = scenario.seed, .real = true} {
    for (const auto& [name, make] : kJudges) sinks_.push_back(judges_.emplace_back(name, make()).second.get());
    if (options.history != nullptr) sinks_.push_back(&history_.emplace(*options.history));
  }

  absl::StatusOr<runner::Result> Conduct(const std::string& program) {
    host::Options options{.name = "tabletop",
                          .listen = "",
                          .port_shift = static_cast<int>(cluster_.port_shift),
                          .log_file = cluster_.Beside("clients.log"),
                          .cluster = cluster_.id};
    options.on_event = [this](const Event& event) { Hear(event); };
    ASSIGN_OR_RETURN(const std::unique_ptr<host::Process> process, host::Process::Create(options));
    absl::Status outcome = absl::CancelledError("interrupted");
    RETURN_IF_ERROR(process->Run([&](Env& env) -> Task<> {
      deployment::Connection connection(env, cluster_);
      deployment::Supervisor supervisor(*process, env, cluster_, program);
      bool stopped = false;
      co_await Race(env, Into(outcome, RunStages(connection, supervisor)),
                    Into(stopped, env.stop_requested().Raised()));
    }));
    RETURN_IF_ERROR(outcome);
    return std::move(result_);
  }

 private:
  Task<absl::Status> RunStages(deployment::Connection& connection, deployment::Supervisor& supervisor) {
    Env& env = connection.env;
    std::vector<const workloads::Workload*> workloads;
    workloads.reserve(scenario_.workloads.size());
    for (const spec::Workload& workload : scenario_.workloads) workloads.push_back(workload.get());
    StandIns stand_ins(scenario_, cluster_, supervisor, env);
    OneLoopVenue venue(connection.endpoint, scenario_.seed);
    workloads::Load load(venue, connection.config, workloads, sinks_);
    venue_ = &venue;
    const absl::Cleanup close = [&] { std::exchange(venue_, nullptr)->Close(); };
    Scope watches(env);
    watches.Spawn(WatchRoles(connection, stand_ins));
    watches.Spawn(ShowProgress(env));

    load.Prepare();
    const bool booted = co_await AwaitLoad(env, load);
    if (booted) {
      result_.boot = venue.Now();
      stage_ = Stage::kRunning;
      load.Start();
      CO_RETURN_IF_ERROR(co_await stand_ins.Afflict());
      stage_ = Stage::kRecovering;
      load.Finish(RecoveryLimit());
    }
    const bool whole = booted && co_await AwaitLoad(env, load);
    if (!whole) load.Abandon();

    result_.machines = scenario_.cluster.machines();
    result_.simulated = venue.Now();
    result_.TakeFigures(load.figures());
    stand_ins.WriteTo(result_);
    Judge(whole);
    co_return absl::OkStatus();
  }

  // A preload or a read-back may be as long as it needs, so long as operations keep succeeding.
  Task<bool> AwaitLoad(Env& env, const workloads::Load& load) const {
    for (int64_t ok = -1; std::exchange(ok, load.figures().ok) != load.figures().ok;) {
      for (const Time limit = env.Now() + 2 * RecoveryLimit(); env.Now() < limit; co_await env.Sleep(kGlancePeriod)) {
        if (!load.busy()) co_return true;
        if (stage_ == Stage::kBooting && !crashes_.empty()) co_return false;
      }
    }
    co_return false;
  }

  Duration RecoveryLimit() const { return 2min + 3 * scenario_.settings.lock.session_lease; }

  Task<> ShowProgress(Env& env) const {
    for (; options_.progress; co_await env.Sleep(kGlancePeriod))
      options_.progress({stage_, venue_->Now() - result_.boot});
  }

  void Hear(const Event& event) {
    if (venue_ == nullptr) return;
    for (const auto& [name, judge] : judges_) judge->OnEvent(venue_->Now(), "a client", event);
    const auto* ended = event.As<deployment::MemberEnded>();
    if (ended != nullptr && (ended->killed || ended->could_not_start) && crashes_.empty()) {
      crashes_ = history::Stamped(venue_->Now(), fmt::format("{} {}", ended->member, ended->how));
    }
  }

  void Judge(bool whole) {
    result_.checks.push_back({"no-crash", crashes_.empty(), crashes_});
    for (const auto& [name, judge] : judges_) {
      if (whole) judge->Conclude();
      const bool passed = judge->failure().empty();
      if (whole || !passed) result_.checks.push_back({std::string(name), passed, judge->failure()});
    }
    if (!whole) {
      result_.checks.push_back({stage_ == Stage::kBooting ? "boot" : "read-back", false, "the cluster did not serve"});
    } else if (!scenario_.expect.bounds.empty()) {
      result_.checks.push_back(runner::CheckBounds(scenario_.expect.bounds, result_));
    }
  }

  const spec::Scenario& scenario_;
  const runner::Options& options_;
  const deployment::Cluster& cluster_;
  std::vector<std::pair<std::string_view, std::unique_ptr<history::Judge>>> judges_;
  std::optional<history::Writer> history_;
  std::vector<history::Sink*> sinks_;

  OneLoopVenue* venue_ = nullptr;
  Stage stage_ = Stage::kBooting;
  std::string crashes_;  // The first process that died of no fault.
  runner::Result result_;
};

}  // namespace

absl::StatusOr<runner::Result> Run(const spec::Scenario& scenario, const runner::Options& options) try {
  namespace fs = std::filesystem;
  RETURN_IF_ERROR(CheckFeasible(scenario));
  const std::string program = fs::read_symlink("/proc/self/exe").replace_filename("tabletopd");
  if (!fs::exists(program)) return absl::NotFoundError(fmt::format("--real needs {}; build or install it", program));
  std::string directory = fs::temp_directory_path() / "tabletop-real-XXXXXX";
  if (mkdtemp(directory.data()) == nullptr) {
    return absl::UnavailableError(fmt::format("cannot make {}: {}", directory, std::strerror(errno)));
  }
  absl::Cleanup remove = [&] {
    std::error_code ignored;
    fs::remove_all(directory, ignored);
  };

  ASSIGN_OR_RETURN(const auto local, deployment::LocalCluster::Open(directory, PlanCluster(scenario)));
  ASSIGN_OR_RETURN(runner::Result result, RealRun(scenario, options, local.cluster()).Conduct(program));
  if (const auto failure = std::ranges::find(result.checks, false, &runner::Verdict::passed);
      failure != result.checks.end()) {
    failure->detail += fmt::format("\nThe cluster's data and logs are in {}", directory);
    std::move(remove).Cancel();
  }
  return result;
} catch (const std::filesystem::filesystem_error& error) {
  return absl::UnavailableError(error.what());
}

}  // namespace tabletop::real
