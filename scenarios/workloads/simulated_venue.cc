#include "scenarios/workloads/simulated_venue.h"

#include <fmt/core.h>

#include <algorithm>

#include "faults/events.h"

namespace tabletop::workloads {
namespace {

Task<> Host(Env& env, rpc::ClusterId cluster, Location location, Venue::Guest& guest) {
  rpc::Endpoint endpoint(env, cluster);
  co_await guest.Run(endpoint, location);
}

}  // namespace

SimulatedVenue::SimulatedVenue(sim::Simulator& simulator, rpc::ClusterId cluster)
    : simulator_(simulator), endpoint_(simulator.director().env(), cluster) {
  simulator_.AddObserver(*this);
}

SimulatedVenue::~SimulatedVenue() { simulator_.RemoveObserver(*this); }

WallTime SimulatedVenue::LatestClock() {
  for (const auto& machine : simulator_.machines()) {
    latest_clock_ = std::max(latest_clock_, machine->clock().ReadWall(simulator_.Now()));
  }
  return latest_clock_;
}

void SimulatedVenue::Launch(Guest& guest, const Posting& posting) {
  const sim::MachineIndex machine =
      posting.along ? static_cast<sim::MachineIndex>(*posting.along * simulator_.topology().machines())
                    : simulator_.AddOutsideMachine(posting.name);
  const Location location = simulator_.machine(machine).location();
  sim::Process& process = simulator_.AddProcess(
      machine, fmt::format("client-{}", guests_.size()),
      [cluster = endpoint_.cluster(), location, &guest](Env& env) { return Host(env, cluster, location, guest); });
  guests_[process.address()] = &guest;
  processes_[&guest] = &process;
}

// Only a fault sets a clock back, and it tells of that first.
void SimulatedVenue::OnEvent(Time /*now*/, const sim::Process& /*process*/, const Event& event) {
  if (event.As<faults::FaultStruck>() != nullptr || event.As<faults::FaultLifted>() != nullptr) LatestClock();
}

void SimulatedVenue::OnProcessEnd(Time /*now*/, const sim::Process& process, std::string_view /*reason*/) {
  if (const auto guest = guests_.find(process.address()); guest != guests_.end()) guest->second->OnEnd();
}

}  // namespace tabletop::workloads
