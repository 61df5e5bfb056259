#include "scenarios/checks/groups.h"

#include <algorithm>

#include "engine/paxos/events.h"

namespace tabletop::checks {

bool Group::MajorityIs(const std::function<bool(const Replica&)>& good) const {
  return 2 * std::ranges::count_if(replicas, [&](const auto& entry) { return good(entry.second); }) > seats;
}

void Groups::Observe(Time now, const sim::Process& process, const Event& event) {
  const auto replica = [&](const auto& told) -> Group::Replica& {
    Group::Replica& found = groups_[told.group].replicas[told.seat];
    found.process = &process;
    return found;
  };
  if (const auto* recovered = event.As<paxos::ReplicaRecovered>()) {
    replica(*recovered).started = now;
  } else if (const auto* abandoned = event.As<paxos::IdentityAbandoned>()) {
    replica(*abandoned).admitted = kNever;
    replica(*abandoned).member = {};
  } else if (const auto* stored = event.As<paxos::VoterStored>()) {
    Group& group = groups_[stored->group];
    if (group.retired.contains(stored->member)) return;  // It has yet to hear of that.
    replica(*stored).admitted = std::min(replica(*stored).admitted, now);
    replica(*stored).member = stored->member;
    group.seats = stored->seats;
  } else if (const auto* retired = event.As<paxos::VoterRetired>()) {
    Group& group = groups_[retired->group];
    if (!group.retired.Observe(*retired)) return;
    for (auto& [seat, sitter] : group.replicas) {
      if (sitter.member == retired->member) sitter.admitted = kNever;
      if (sitter.member == retired->heir) sitter.admitted = now;
    }
  }
}

void Groups::ObserveEnd(const sim::Process& process) {
  for (auto& [name, group] : groups_) {
    for (auto& [seat, replica] : group.replicas) {
      if (replica.process == &process) replica.started = kNever;
    }
  }
}

}  // namespace tabletop::checks
