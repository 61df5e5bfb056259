#pragma once

#include <functional>
#include <set>
#include <vector>

#include "engine/runtime/scope.h"
#include "faults/fault.h"
#include "faults/ledger.h"
#include "sim/simulator.h"

namespace tabletop::faults {

// What all the faults of a run act on.
struct Stage {
  sim::Simulator& simulator;
  Ledger ledger{simulator};
  // A machine is here once for each misconfiguration that is in force on it.
  std::multiset<sim::MachineIndex> wrong_ids;
  std::multiset<sim::MachineIndex> wrong_settings;
};

// The machines that a target came to mean at one strike, sorted.
using Victims = std::vector<sim::MachineIndex>;

// One strike while it is in force, as its kind sees it. The kind does its damage through the simulator's controls,
// which nest, and says here how to undo it.
class Blow {
 public:
  Blow(Stage& stage, const Fault& fault, Victims victims, Victims peers, Random random);

  Stage& stage() const { return stage_; }
  const Fault& fault() const { return fault_; }
  Random& random() { return random_; }
  const Victims& victims() const { return victims_; }
  const Victims& peers() const { return peers_; }

  bool Hits(const sim::Process& process) const;
  std::vector<sim::Machine*> Machines() const;
  // Those on its machines that the fault's `process` key picks.
  std::vector<sim::Process*> Processes() const;

  // Each of these lasts until the blow is lifted.
  void FilterMessages(std::function<void(sim::Transit&)> filter);
  void FilterDiskCalls(const std::function<void(sim::DiskCall&)>& filter);
  void Spawn(Task<> task) { tasks_.Spawn(std::move(task)); }
  // Applies `change` to each of its machines now, and `undo` when it is lifted.
  void Toggle(const std::function<void(sim::Machine&)>& change, const std::function<void(sim::Machine&)>& undo);

  void OnLift(std::function<void()> undo) { undo_.push_back(std::move(undo)); }
  void Lift();

 private:
  Stage& stage_;
  const Fault& fault_;
  Victims victims_;
  Victims peers_;
  Random random_;
  std::vector<std::function<void()>> undo_;
  Scope tasks_;
};

}  // namespace tabletop::faults
