#pragma once

#include <map>

#include "scenarios/workloads/venue.h"
#include "sim/simulator.h"

namespace tabletop::workloads {

// Each guest is a simulated process, which faults may strike like any other.
class SimulatedVenue : public Venue, private sim::Observer {
 public:
  // The simulator must outlive it, and must not run once it is destroyed.
  SimulatedVenue(sim::Simulator& simulator, rpc::ClusterId cluster);
  ~SimulatedVenue() override;

  uint64_t seed() const override { return simulator_.seed(); }
  rpc::Endpoint& endpoint() override { return endpoint_; }
  Duration Now() const override { return simulator_.Now().time_since_epoch(); }
  WallTime LatestClock() override;
  void Launch(Guest& guest, const Posting& posting) override;
  void Kill(Guest& guest) override { processes_.at(&guest)->Kill("the run is over"); }

 private:
  void OnEvent(Time now, const sim::Process& process, const Event& event) override;
  void OnProcessEnd(Time now, const sim::Process& process, std::string_view reason) override;

  sim::Simulator& simulator_;
  rpc::Endpoint endpoint_;
  WallTime latest_clock_;
  std::map<Address, Guest*> guests_;
  std::map<const Guest*, sim::Process*> processes_;  // Only looked up, so its order plays no part.
};

}  // namespace tabletop::workloads
