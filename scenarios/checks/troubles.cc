#include "scenarios/checks/troubles.h"

#include "sim/machine.h"

namespace tabletop::checks {

void Troubles::Observe(Time now, const Event& event) {
  if (const auto* struck = event.As<faults::FaultStruck>()) {
    last_change_ = now;
    in_force_[struck->strike] = *struck;
    for (const uint32_t index : struck->machines) ++machines_[index].in_force;
  } else if (const auto* lifted = event.As<faults::FaultLifted>()) {
    last_change_ = now;
    for (const uint32_t index : in_force_[lifted->strike].machines)
      machines_[index] = {machines_[index].in_force - 1, now};
    in_force_.erase(lifted->strike);
  } else if (const auto* damage = event.As<faults::FileDamaged>()) {
    damaged_.insert(damage->process);
  } else if (event.As<faults::BudgetExceeded>() != nullptr) {
    beyond_budget_ = true;
  }
}

Time Troubles::SparedSince(const sim::Process& process) const {
  const auto found = machines_.find(process.machine().index());
  if (found == machines_.end()) return Time();
  return found->second.in_force > 0 ? kNever : found->second.lifted;
}

}  // namespace tabletop::checks
