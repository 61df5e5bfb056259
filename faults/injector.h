#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "faults/fault.h"
#include "faults/role_tracker.h"
#include "sim/simulator.h"

namespace tabletop::faults {

// One stretch of time for which a fault was in force. A rolling fault has one for each machine, and a flapping one for
// each return. Times are true ones.
struct Strike {
  std::string name;
  std::string kind;
  std::string target;  // With what was drawn at random filled in: "rack:3" for "rack:random".
  std::vector<sim::MachineIndex> machines;
  Time at;
  std::optional<Time> lifted_at;
};

// Carries out a scenario's faults, from the director, and keeps the ledger of the fault budget. It learns who holds
// which role and which data from events, so make it before the simulator first runs. Destroy it before the simulator,
// and after that last runs. Call it from the director, or from outside the run.
class Injector {
 public:
  explicit Injector(sim::Simulator& simulator);
  ~Injector();

  // Their times count from now. Each must pass Review.
  void Start(std::vector<Fault> faults);
  // Ends every fault that is in force, and all that are yet to come. Damage to stored data stays.
  void LiftAll();
  // Likewise, for the faults of that name.
  void Lift(std::string_view name);

  // Those in force, oldest first.
  std::vector<Strike> InForce() const;
  // The faults that have been started, and are in force or may yet strike.
  std::vector<Fault> Unfinished() const;
  // All so far, but for those since KeepNoRecord, which is for a run without end.
  const std::vector<Strike>& strikes() const;
  void KeepNoRecord();
  const RoleTracker& roles() const;

  // How many strikes and single damages were skipped to keep the budget.
  uint64_t skipped() const;
  bool beyond_budget() const { return !budget_excess().empty(); }
  // What first exceeded the budget, in words; empty if nothing has.
  const std::string& budget_excess() const;

  // For a Program to ask as it starts: if true, it must run under another cluster's id.
  bool misconfigured(sim::MachineIndex machine) const;
  // Likewise: if true, it must run with other settings than the rest of the cluster.
  bool mistuned(sim::MachineIndex machine) const;

 private:
  class Conductor;

  std::unique_ptr<Conductor> conductor_;
};

}  // namespace tabletop::faults
