#include "scenarios/workloads/crowd.h"

#include <fmt/core.h>

#include <algorithm>

#include "nodes/client/client.h"
#include "nodes/roles/config.h"
#include "scenarios/history/events.h"
#include "sim/simulator.h"

namespace tabletop::workloads {

Crowd::Crowd(sim::Simulator& simulator, const roles::ClusterConfig& config, Journal& journal)
    : simulator_(simulator), config_(config), journal_(journal), all_idle_(simulator.director().env()) {
  simulator_.AddObserver(*this);
}

Crowd::~Crowd() { simulator_.RemoveObserver(*this); }

void Crowd::Add(Table& table) {
  const int64_t clients = table.options().clients;
  for (int64_t client = 0; client < clients; ++client) {
    const std::string name = fmt::format("{}-client-{}", table.name(), client);
    const sim::MachineIndex machine = table.options().placement == "spread"
                                          ? client * simulator_.topology().machines() / clients
                                          : simulator_.AddOutsideMachine(name);
    members_.push_back({Actor(size(), table, history::Purpose::kLoad, Random(simulator_.seed(), name), journal_),
                        Random(simulator_.seed(), name + "/pace"), machine});
  }
}

void Crowd::Start() {
  started_ = simulator_.Now();
  for (Member& member : members_) {
    const sim::Process& process = simulator_.AddProcess(member.machine, fmt::format("client-{}", by_address_.size()),
                                                        [this, &member](Env& env) { return Run(env, member); });
    by_address_[process.address()] = &member;
  }
}

Task<> Crowd::Run(Env& env, Member& member) {
  // A client that has fallen behind makes up this many calls, and forgoes the rest.
  constexpr int kCatchUp = 4;
  Actor& actor = member.actor;
  const Workload& workload = actor.table().workload();
  const Duration pace = workload.options.Pace();
  rpc::Endpoint endpoint(env, config_.id);
  client::Config config = config_.ForClient();
  config.principal = actor.table().name();
  client::Client client(endpoint, config);
  actor.Connect(client, workload.options.deadline);

  for (Time due = env.Now() + member.pace.Between(0s, pace); !env.stop_requested().raised();) {
    if (due > env.Now()) co_await env.SleepUntil(due);
    if (stopped_ != kNever) co_await env.SleepUntil(kNever);
    const Time began = env.Now();
    const int64_t calls = actor.calls();
    member.stepping = true;
    ++stepping_;
    co_await workload.Step(actor);
    EndStep(member);

    for (int64_t call = calls; call < actor.calls(); ++call) due += member.pace.Between(0s, 2 * pace);
    // Time must pass even if a step takes none.
    due = std::max(due, env.Now() == began ? began + 1ms : env.Now() - kCatchUp * pace);
  }
}

void Crowd::EndStep(Member& member) {
  if (!std::exchange(member.stepping, false)) return;
  if (stopped_ != kNever) overtime_ += simulator_.Now() - stopped_;
  if (--stepping_ == 0) all_idle_.NotifyAll();
}

void Crowd::OnProcessEnd(Time /*now*/, const sim::Process& process, std::string_view /*reason*/) {
  const auto found = by_address_.find(process.address());
  if (found == by_address_.end()) return;
  found->second->actor.Abandon();
  EndStep(*found->second);
}

Task<> Crowd::Stop(Time deadline) {
  stopped_ = simulator_.Now();
  if (stepping_ > 0) co_await all_idle_.Next(deadline);
  for (const auto& [address, member] : by_address_) {
    if (member->stepping)
      simulator_.director().env().Emit(history::ClientStuck{simulator_.FindProcess(address)->full_name()});
  }
  Abandon();
}

void Crowd::Abandon() {
  stopped_ = std::min(stopped_, simulator_.Now());
  for (const auto& [address, member] : by_address_) {
    if (member->stepping) simulator_.FindProcess(address)->Kill("the run is over");
  }
}

double Crowd::seconds_spent() const {
  if (started_ == kNever) return 0;
  const Duration each = std::min(stopped_, simulator_.Now()) - started_;
  return Seconds(each) * static_cast<double>(size()) + Seconds(overtime_);
}

}  // namespace tabletop::workloads
