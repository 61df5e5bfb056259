#include "scenarios/checks/leases.h"

#include "nodes/lock/client/events.h"
#include "sim/simulator.h"

namespace tabletop::checks {

Duration Leases::Lease::Left() const { return until - owner->machine().clock().Read(owner->simulator().Now()); }

void Leases::Observe(const sim::Process& process, const Event& event) {
  if (const auto* held = event.As<lock::LeaseHeld>()) {
    const bool lapsed = Find(held->session) != nullptr && Held(held->session) == nullptr;
    leases_[held->session] = {&process, held->until, lapsed};
  } else if (const auto* abandoned = event.As<lock::SessionAbandoned>()) {
    leases_.erase(abandoned->session);
  }
}

void Leases::ObserveEnd(const sim::Process& process) {
  std::erase_if(leases_, [&](const auto& entry) { return entry.second.owner == &process; });
}

const Leases::Lease* Leases::Find(lock::SessionId session) const {
  const auto found = leases_.find(session);
  return found == leases_.end() ? nullptr : &found->second;
}

const Leases::Lease* Leases::Held(lock::SessionId session) const {
  const Lease* lease = Find(session);
  return lease != nullptr && lease->Left() > 0s ? lease : nullptr;
}

}  // namespace tabletop::checks
