#pragma once

#include <map>

#include "faults/injector.h"
#include "nodes/host/deployment/supervisor.h"
#include "scenarios/runner/chronicle.h"
#include "scenarios/spec/scenario.h"

namespace tabletop::real {

// Makes a scenario's faults on real processes. Each has an idle stand-in, in a simulator that keeps pace with the
// clock. The ordinary injector strikes the stand-ins, and whatever befalls one is then done to its process. So a fault
// has the same targets and times as in a simulated run of the same seed.
class StandIns : private sim::Observer {
 public:
  // Starts every member of the cluster.
  StandIns(const spec::Scenario& scenario, const deployment::Cluster& cluster, deployment::Supervisor& supervisor,
           Env& env);

  // Runs the faults for the scenario's duration, lifts them, and returns once every process has been started again.
  Task<absl::Status> Afflict();
  // Lets a member's stand-in claim a role, with the event by which the member itself did.
  template <typename Claim>
  void Announce(const deployment::Member& member, const Claim& claim) {
    if (const sim::Process& process = *pairs_.at(member).stand_in; process.running()) process.env().Emit(claim);
  }

  // The strikes, and what was seen to follow.
  void WriteTo(runner::Result& result) const;

 private:
  struct Pair {
    sim::Process* stand_in = nullptr;
    bool up = true;
    bool paused = false;
    bool ended = false;  // The stand-in has, since the last look.
    bool wipe = false;
    int disk_losses = 0;  // That are in force.
  };

  Task<absl::Status> Mirror();
  void LoseDisks(const std::vector<sim::MachineIndex>& machines, int change);
  void OnEvent(Time now, const sim::Process& process, const Event& event) override;
  void OnProcessEnd(Time now, const sim::Process& process, std::string_view reason) override;

  const spec::Scenario& scenario_;
  deployment::Supervisor& supervisor_;
  Env& env_;
  sim::Simulator simulator_{scenario_.seed, scenario_.cluster.topology(), scenario_.cluster.hardware};
  faults::Injector injector_{simulator_};
  runner::Chronicle chronicle_{simulator_};
  std::map<deployment::Member, Pair> pairs_;
};

}  // namespace tabletop::real
