#include "scenarios/checks/panel.h"

#include <algorithm>

#include "engine/runtime/scope.h"
#include "nodes/client/client.h"
#include "nodes/files/client/client.h"
#include "scenarios/checks/check.h"
#include "scenarios/checks/gauges.h"
#include "scenarios/history/events.h"

namespace tabletop::checks {

struct Panel::State final : sim::Observer {
  struct Seat {
    std::string_view name;
    std::unique_ptr<Check> check;
    std::optional<faults::Service> subject;

    Result result() const { return {std::string(name), !check->failed(), check->failure()}; }
  };

  State(sim::Simulator& watched, const roles::ClusterConfig& config) : simulator(watched), scene{watched, config} {
    for (const Kind& kind : Kinds()) seats.push_back({kind.name, kind.make(scene), kind.subject});
    simulator.AddObserver(*this);
  }
  ~State() override { simulator.RemoveObserver(*this); }

  void OnEvent(Time now, const sim::Process& process, const Event& event) override {
    scene.Observe(now, process, event);
    gauges.Observe(now, process, event);
    close_calls.Observe(now, event);
    for (const Seat& seat : seats) seat.check->OnEvent(now, process, event);
  }
  void OnProcessStart(Time now, const sim::Process& process) override {
    for (const Seat& seat : seats) seat.check->OnProcessStart(now, process);
  }
  void OnProcessEnd(Time now, const sim::Process& process, std::string_view reason) override {
    scene.ObserveEnd(process);
    for (const Seat& seat : seats) seat.check->OnProcessEnd(now, process, reason);
  }
  void OnPower(Time now, const sim::Machine& machine, bool on) override {
    for (const Seat& seat : seats) seat.check->OnPower(now, machine, on);
  }

  Task<> AuditUntilSettled(Env& env) {
    rpc::Endpoint endpoint(env, scene.config.id);
    client::Config config = scene.config.ForClient();
    config.principal = history::kAuditor;
    if (config.lock_cell.empty()) config.lock_cell = {"nowhere"};  // So its calls fail, as they should.
    client::Client client(endpoint, config);
    std::optional<files::Client> files;
    if (scene.running().tables)
      files.emplace(endpoint, scene.config.file_masters, Location(), scene.config.settings.files);
    const Time start = env.Now();
    const Duration limit = scene.SettlingLimit();
    std::vector<Check*> unsettled;
    unsettled.reserve(seats.size());
    for (const Seat& seat : seats) unsettled.push_back(seat.check.get());
    for (;;) {
      const bool last = env.Now() - start >= limit;
      const Audit audit = files ? co_await Audit::Take(client, *files) : Audit{client};
      for (Check* check : std::exchange(unsettled, {})) {
        std::string amiss = co_await check->Inspect(audit);
        if (amiss.empty() || check->failed()) continue;
        last ? check->SetFailure(std::move(amiss)) : unsettled.push_back(check);
      }
      if (unsettled.empty()) break;
      co_await env.SleepUntil(std::min(start + limit, env.Now() + 1s + (env.Now() - start) / 4));
    }
  }

  sim::Simulator& simulator;
  Scene scene;
  Gauges gauges{scene};
  CloseCalls close_calls{scene};
  std::vector<Seat> seats;
};

Panel::Panel(sim::Simulator& simulator, const roles::ClusterConfig& config)
    : state_(std::make_unique<State>(simulator, config)) {}

Panel::~Panel() = default;

void Panel::Begin(const history::Operation& operation) {
  state_->scene.unread.Begin(operation);
  for (const State::Seat& seat : state_->seats) seat.check->Begin(operation);
}

void Panel::Finish(const history::Operation& operation) {
  state_->scene.unread.Finish(operation);
  state_->gauges.Finish(operation);
  for (const State::Seat& seat : state_->seats) seat.check->Finish(operation);
}

void Panel::ClusterServes() { state_->scene.serving = true; }

void Panel::FaultsLifted() {
  state_->scene.faults_lifted = true;
  for (const FigureMeasured& figure : state_->gauges.Read()) state_->simulator.director().env().Emit(figure);
}

Duration Panel::recovery_limit() const { return state_->scene.RecoveryLimit(); }
bool Panel::failed() const { return state_->scene.failed; }
const std::optional<CloseCall>& Panel::closest_call() const { return state_->close_calls.closest(); }

std::vector<Result> Panel::Conclude() {
  const faults::Services running = state_->scene.running();
  std::erase_if(state_->seats, [&](const State::Seat& seat) { return seat.subject && !running.Has(*seat.subject); });
  sim::Simulator& simulator = state_->simulator;
  Env& env = simulator.AddProcess(simulator.director().machine().index(), "auditor", nullptr).env();
  Scope audit(env);
  audit.Spawn(state_->AuditUntilSettled(env));
  const bool ended = simulator.RunUntil([&] { return audit.running() == 0; }, simulator.Now() + kForever);
  TT_CHECK(ended);

  std::vector<Result> results;
  for (const bool undecided : {false, true}) {
    for (const State::Seat& seat : state_->seats) {
      if (seat.check->failure().starts_with(kUndecided) == undecided) results.push_back(seat.result());
    }
  }
  return results;
}

std::vector<Result> Panel::Failures() const {
  std::vector<Result> results;
  for (const State::Seat& seat : state_->seats) {
    if (seat.check->failed()) results.push_back(seat.result());
  }
  return results;
}

}  // namespace tabletop::checks
