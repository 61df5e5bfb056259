#include "scenarios/runner/two_sites.h"

#include <fmt/core.h>

#include <algorithm>
#include <deque>

#include "nodes/client/admin.h"
#include "nodes/replication/progress.h"
#include "scenarios/checks/convergence.h"
#include "scenarios/runner/ferries.h"
#include "scenarios/workloads/replicated.h"

namespace tabletop::runner {
namespace {

using workloads::Replicated;

constexpr Duration kConvergenceLimit = 10min;

struct ReplicatedTable {
  std::string name;
  const Replicated& workload;
  client::LinkId link;
  checks::Convergence check{name, workload.Families()};
};

// A client of one site, which no fault reaches, and the checks' ear there.
class Attendant : private sim::Observer {
 public:
  Attendant(size_t site, sim::Simulator& simulator, const roles::ClusterConfig& config,
            std::deque<ReplicatedTable>& tables, bool judged)
      : site_(site),
        simulator_(simulator),
        tables_(tables),
        env_(simulator.AddProcess(simulator.director().machine().index(), "attendant", nullptr).env()),
        endpoint_(env_, config.id),
        client_(endpoint_, config.ForClient()) {
    if (judged) simulator_.AddObserver(*this);
    for (ReplicatedTable& table : tables) pairing_.Spawn(Pair(table));
  }
  ~Attendant() override { simulator_.RemoveObserver(*this); }

  Env& env() const { return env_; }

  // Waits as a user would, with a consistency token.
  Task<absl::Status> AwaitPeer(const ReplicatedTable& table) {
    const Time deadline = env_.Now() + kConvergenceLimit;
    CO_ASSIGN_OR_RETURN(const uint64_t mark, co_await replication::Mark(client_, table.name, table.link, deadline));
    for (;; co_await env_.Sleep(250ms)) {
      CO_ASSIGN_OR_RETURN(const replication::Progress progress,
                          co_await replication::Measure(client_, table.name, table.link, deadline + 1min));
      if (progress.Passed(mark)) co_return absl::OkStatus();
      if (env_.Now() < deadline) continue;
      co_return absl::DeadlineExceededError(fmt::format("{} of its {} tablets still wait for their peer after {}",
                                                        progress.waiting, progress.tablets,
                                                        FormatDuration(kConvergenceLimit)));
    }
  }

  Task<absl::StatusOr<checks::Convergence::Rows>> ReadAll(std::string table) {
    checks::Convergence::Rows all;
    for (client::Scanner scanner(client_, {.table = std::move(table)}); !scanner.done();) {
      CO_ASSIGN_OR_RETURN(std::vector<Row> rows, co_await scanner.Next(env_.Now() + kConvergenceLimit));
      for (Row& row : rows) all[row.key] = row;
    }
    co_return all;
  }

  bool pairing() const { return pairing_.running() > 0; }

 private:
  Task<> Pair(ReplicatedTable& table) {
    co_await env_.Sleep(table.workload.pair_at);
    const client::SetPeer order{{{table.link, std::string(Ferries::kPeer), site_ == 0, table.workload.retention}}};
    while (!(co_await client::Admin(client_).AlterTable(table.name, {order}, env_.Now() + 30s)).ok()) {
      co_await env_.Sleep(1s);
    }
    table.check.NotePaired(site_);
  }

  void OnEvent(Time /*now*/, const sim::Process& /*process*/, const Event& event) override {
    for (ReplicatedTable& table : tables_) table.check.Observe(site_, event);
  }

  size_t site_;
  sim::Simulator& simulator_;
  std::deque<ReplicatedTable>& tables_;
  Env& env_;
  rpc::Endpoint endpoint_;
  client::Client client_;
  Scope pairing_{env_};
};

std::deque<ReplicatedTable> FindReplicatedTables(const spec::Scenario& scenario) {
  std::deque<ReplicatedTable> tables;
  for (const spec::Workload& workload : scenario.workloads) {
    if (workload->kind() != Replicated::kKind) continue;
    const uint64_t use = tables.size() + 1;
    tables.push_back({fmt::format("{}{}", Replicated::kKind, use == 1 ? "" : fmt::format(".{}", use)),
                      static_cast<const Replicated&>(*workload.get()),
                      {use}});
  }
  return tables;
}

}  // namespace

spec::Scenario ScenarioOfSecondSite(spec::Scenario scenario) {
  scenario.seed = Random(scenario.seed, "second-site").Next();
  scenario.cluster.sites = 1;
  std::erase_if(scenario.workloads,
                [](const spec::Workload& workload) { return workload->kind() != Replicated::kKind; });
  scenario.faults = FaultsAt(1, std::move(scenario.faults));
  scenario.steps.clear();
  scenario.expect = {};
  return scenario;
}

std::vector<faults::Fault> FaultsAt(int64_t site, std::vector<faults::Fault> faults) {
  faults::NameFaults(faults);
  std::erase_if(faults, [site](const faults::Fault& fault) { return fault.site != site; });
  for (faults::Fault& fault : faults) fault.site = 0;
  return faults;
}

class TwoSites::State {
 public:
  State(const spec::Scenario& scenario, sim::Simulator& first, const roles::ClusterConfig& config, Experiment& second,
        bool judged)
      : first_(first),
        second_(second),
        tables_(FindReplicatedTables(scenario)),
        attendants_{Attendant(0, first, config, tables_, judged),
                    Attendant(1, second.simulator(), second.config(), tables_, judged)},
        ferries_({&first, &second.simulator()}, {&config, &second.config()}, scenario.cluster.site_latency) {}

 private:
  friend class TwoSites;

  template <typename T>
  T Await(size_t site, Task<T> task) {
    std::optional<T> result;
    Scope scope(attendants_[site].env());
    scope.Spawn(Into(result, std::move(task)));
    TT_CHECK(first_.RunUntil([&] { return result.has_value(); }, first_.Now() + kForever));
    return *std::move(result);
  }

  // Once the token has passed, each site must have all that was acknowledged. They may still differ by a change of
  // unknown outcome that has only just landed.
  std::string FindFlaw(const ReplicatedTable& table) {
    const auto trouble = [&](const absl::Status& status) {
      return fmt::format("table {} has not converged: {}", Quote(table.name), MessageOf(status));
    };
    for (std::set<std::string> differences;;) {
      if (const absl::Status passed = Await(0, attendants_[0].AwaitPeer(table)); !passed.ok()) return trouble(passed);
      std::array<checks::Convergence::Rows, 2> rows;
      for (const size_t site : {0, 1}) {
        auto read = Await(site, attendants_[site].ReadAll(table.name));
        if (!read.ok()) return trouble(read.status());
        rows[site] = *std::move(read);
        if (std::string flaw = table.check.Judge(site, rows[site]); !flaw.empty()) return flaw;
      }
      std::string difference = table.check.Compare(rows[0], rows[1]);
      if (difference.empty() || !differences.insert(difference).second) return difference;
    }
  }

  sim::Simulator& first_;
  Experiment& second_;
  std::deque<ReplicatedTable> tables_;
  std::array<Attendant, 2> attendants_;
  Ferries ferries_;
  std::optional<Result> concluded_;  // The second site's.
};

TwoSites::TwoSites(const spec::Scenario& scenario, sim::Simulator& first, const roles::ClusterConfig& config,
                   Experiment& second, bool judged)
    : state_(std::make_unique<State>(scenario, first, config, second, judged)) {}

TwoSites::~TwoSites() = default;

void TwoSites::ConcludeSecondSite() {
  state_->concluded_ = state_->second_.Conclude();
  state_->ferries_.link().Realign();
}

Verdict TwoSites::Converge() {
  sim::Simulator& first = state_->first_;
  const auto paired = [&] { return std::ranges::none_of(state_->attendants_, &Attendant::pairing); };
  if (!first.RunUntil(paired, first.Now() + kConvergenceLimit)) {
    return {"convergence", false, "replication could not be started"};
  }
  for (const ReplicatedTable& table : state_->tables_) {
    if (std::string flaw = state_->FindFlaw(table); !flaw.empty()) return {"convergence", false, std::move(flaw)};
  }
  return {"convergence", true};
}

void TwoSites::AddTo(Result& result) const {
  const sim::Simulator& second = state_->second_.simulator();
  result.digest = Mix(result.digest, second.digest());
  result.machines += second.topology().machines();
  result.events += second.counters().steps + second.counters().events;
  result.messages += second.counters().messages;

  // Its checks have gone on watching since they gave their verdicts.
  std::vector<Verdict> verdicts = state_->second_.Failures();
  if (const std::optional<Result>& other = state_->concluded_) {
    std::ranges::copy(other->checks, std::back_inserter(verdicts));
    result.ok += other->ok;
    result.failed += other->failed;
    result.unknown += other->unknown;
    result.beyond_budget |= other->beyond_budget;
    if (result.budget_breach.empty()) result.budget_breach = other->budget_breach;
    result.account.peak_repair = std::max(result.account.peak_repair, other->account.peak_repair);
    for (const auto& [name, count] : other->counters) result.counters[name] += count;
    for (const auto& [name, count] : other->probes) result.probes[name] += count;
    for (Strike strike : other->strikes) {
      strike.target += " at site 1";
      const auto place = std::ranges::upper_bound(result.strikes, strike.at, {}, &Strike::at);
      result.strikes.insert(place, std::move(strike));
    }
  }
  for (Verdict& verdict : verdicts) {
    if (verdict.passed) continue;
    verdict.detail.insert(0, "at site 1: ");
    const auto own = std::ranges::find(result.checks, verdict.name, &Verdict::name);
    if (own == result.checks.end()) {
      result.checks.push_back(std::move(verdict));
    } else if (own->passed) {
      *own = std::move(verdict);
    }
  }
}

}  // namespace tabletop::runner
