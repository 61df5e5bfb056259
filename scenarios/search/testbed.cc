#include "scenarios/search/testbed.h"

#include <absl/cleanup/cleanup.h>
#include <fmt/core.h>

#include "faults/switchboard/switchboard.h"
#include "nodes/client/admin.h"
#include "scenarios/checks/panel.h"
#include "scenarios/runner/deployment.h"
#include "scenarios/spec/mystery.h"

namespace tabletop::search {

class Testbed::Site {
 public:
  explicit Site(const spec::Scenario& scenario)
      : config_(runner::Configure(scenario, scenario.cluster.Place())),
        switchboard_(scenario.seed, spec::Unmask(scenario.bug), scenario.nudges),
        simulator_(scenario.seed, scenario.cluster.topology(), scenario.cluster.hardware) {
    runner::Deploy(simulator_, scenario.cluster.Place(), config_, injector_);
  }

  // Runs the simulator until the client has carried out `call`, which takes it and a deadline, and gives a Task.
  template <typename Outcome, typename Function>
  Outcome Call(Function call) {
    Outcome outcome = absl::UnknownError("a fault ended or froze the client");
    if (!simulator_.RunUntil([this] { return idle_ != nullptr; }, simulator_.Now() + kPatience)) return outcome;
    errand_ = [&](client::Client& client) -> Task<> {
      outcome = co_await call(client, client.env().Now() + kPatience);
    };
    idle_->Raise();
    process_.Wake();
    const auto is_over = [this] { return !errand_ || !process_.running(); };
    if (!simulator_.RunUntil(is_over, simulator_.Now() + 2 * kPatience)) process_.Kill();
    errand_ = nullptr;
    if (outcome.ok() && !std::exchange(serves_, true)) panel_.ClusterServes();
    return outcome;
  }

  absl::Status Inflict(faults::Fault fault) {
    if (const auto objection = fault.Review(simulator_.topology()))
      return absl::InvalidArgumentError(objection->reason);
    if (fault.name.empty()) fault.name = fmt::format("{}-{}", fault.kind, faults_++);
    injector_.Start({std::move(fault)});
    return absl::OkStatus();
  }

  void Wait(Duration duration) { simulator_.RunFor(duration); }

  std::vector<runner::Verdict> Conclude() {
    injector_.LiftAll();
    switchboard_.StopNudging();
    panel_.FaultsLifted();
    std::vector<runner::Verdict> failures;
    for (const checks::Result& result : panel_.Conclude()) {
      if (!result.passed) failures.push_back({result.name, false, result.detail});
    }
    return failures;
  }

 private:
  Task<> RunErrands(Env& env) {
    rpc::Endpoint endpoint(env, config_.id);
    client::Client client(endpoint, config_.ForClient());
    const absl::Cleanup forget = [this] { idle_ = nullptr; };
    for (;;) {
      Flag asked(env);
      idle_ = &asked;
      co_await asked.Raised();
      idle_ = nullptr;
      co_await errand_(client);
      errand_ = nullptr;
    }
  }

  std::function<Task<>(client::Client&)> errand_;
  Flag* idle_ = nullptr;  // While the client waits for an errand.
  bool serves_ = false;
  uint64_t faults_ = 0;

  roles::ClusterConfig config_;
  faults::Switchboard switchboard_;
  sim::Simulator simulator_;
  faults::Injector injector_{simulator_};
  checks::Panel panel_{simulator_, config_};
  sim::Process& process_ = simulator_.AddProcess(simulator_.AddOutsideMachine("testbed"), "client",
                                                 [this](Env& env) { return RunErrands(env); });
};

Testbed::Testbed(const spec::Scenario& scenario) : site_(std::make_unique<Site>(scenario)) {}
Testbed::~Testbed() = default;

absl::Status Testbed::CreateTable(const std::string& name, const std::vector<Family>& families,
                                  const std::vector<std::string>& splits) {
  return site_->Call<absl::Status>([&](client::Client& client, Time deadline) -> Task<absl::Status> {
    co_return co_await client::Admin(client).CreateTable(name, {.families = families, .splits = splits}, deadline);
  });
}

absl::StatusOr<ChangeResult> Testbed::Mutate(const std::string& table, const RowChange& change) {
  return site_->Call<absl::StatusOr<ChangeResult>>(
      [&](client::Client& client, Time deadline) { return client.Mutate(table, change, deadline); });
}

absl::StatusOr<Row> Testbed::ReadRow(const std::string& table, const std::string& row) {
  return site_->Call<absl::StatusOr<Row>>(
      [&](client::Client& client, Time deadline) { return client.ReadRow(table, row, {}, deadline); });
}

absl::StatusOr<std::vector<Row>> Testbed::Scan(const std::string& table, const KeyRange& range) {
  using Rows = absl::StatusOr<std::vector<Row>>;
  return site_->Call<Rows>([&](client::Client& client, Time deadline) -> Task<Rows> {
    std::vector<Row> rows;
    for (client::Scanner scanner(client, table, range); !scanner.done();) {
      CO_ASSIGN_OR_RETURN(std::vector<Row> batch, co_await scanner.Next(deadline));
      std::ranges::move(batch, std::back_inserter(rows));
    }
    co_return rows;
  });
}

absl::Status Testbed::Inflict(faults::Fault fault) { return site_->Inflict(std::move(fault)); }
void Testbed::Wait(Duration duration) { site_->Wait(duration); }
std::vector<runner::Verdict> Testbed::Conclude() { return site_->Conclude(); }

}  // namespace tabletop::search
