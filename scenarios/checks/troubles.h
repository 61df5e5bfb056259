#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>

#include "engine/runtime/event.h"
#include "faults/events.h"
#include "sim/process.h"

namespace tabletop::checks {

// What the faults have done to whom.
class Troubles {
 public:
  void Observe(Time now, const Event& event);

  // By strike.
  const std::map<uint64_t, faults::FaultStruck>& in_force() const { return in_force_; }
  bool none_yet() const { return machines_.empty(); }
  // When a fault last struck or was lifted.
  Time last_change() const { return last_change_; }
  // When the last fault on the process's machine was lifted; kNever while one is in force.
  Time SparedSince(const sim::Process& process) const;
  bool Spares(const sim::Process& process) const { return SparedSince(process) != kNever; }

  // The full names of the processes whose files have been silently damaged.
  const std::set<std::string>& damaged() const { return damaged_; }
  bool beyond_budget() const { return beyond_budget_; }

 private:
  struct Machine {
    int64_t in_force = 0;
    Time lifted;
  };

  std::map<uint64_t, faults::FaultStruck> in_force_;
  std::map<uint32_t, Machine> machines_;
  Time last_change_;
  std::set<std::string> damaged_;
  bool beyond_budget_ = false;
};

}  // namespace tabletop::checks
