#include "scenarios/checks/leases.h"

#include "nodes/lock/client/events.h"
#include "sim/simulator.h"

namespace tabletop::checks {

Duration Leases::Lease::Left() const { return until - owner->machine().clock().Read(owner->simulator().Now()); }

void Leases::Observe(const sim::Process& process, const Event& event) {
  if (const auto* held = event.As<lock::LeaseHeld>()) {
    const auto [entry, is_new] = leases_.try_emplace(held->session);
    if (is_new) by_owner_.emplace(process.address(), held->session);
    entry->second = {&process, held->until, !is_new && entry->second.Left() <= 0s};
  } else if (const auto* abandoned = event.As<lock::SessionAbandoned>()) {
    leases_.erase(abandoned->session);
    by_owner_.erase({process.address(), abandoned->session});
  }
}

void Leases::ObserveEnd(const sim::Process& process) {
  auto next = by_owner_.lower_bound({process.address(), {}});
  for (; next != by_owner_.end() && next->first == process.address(); next = by_owner_.erase(next)) {
    leases_.erase(next->second);
  }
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
