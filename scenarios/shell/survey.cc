#include "scenarios/shell/survey.h"

#include <algorithm>

#include "engine/paxos/events.h"

namespace tabletop::shell {

void Survey::OnEvent(Time now, const sim::Process& process, const Event& event) {
  leases_.Observe(process, event);
  census_.Observe(event);
  ObservePaxos(process, event);
  ObserveCell(now, process, event);
  if (const auto* serving = event.As<client::TabletServing>(); serving && serving->table == client::kRootTable) {
    root_.id = serving->tablet;
    root_.owner = {serving->server, process.address()};
  }
}

void Survey::OnProcessEnd(Time /*now*/, const sim::Process& process, std::string_view /*reason*/) {
  leases_.ObserveEnd(process);
  for (auto& [name, group] : groups_) {
    for (auto& [seat, replica] : group) {
      if (replica.process == &process) replica.office = Replica::Office::kFollower;
    }
  }
}

void Survey::ObservePaxos(const sim::Process& process, const Event& event) {
  using enum Replica::Office;
  const auto replica = [&](const auto& told) -> Replica& {
    if constexpr (requires { told.seat; }) seats_[process.address()] = told.seat;
    Replica& found = groups_[told.group][seats_[process.address()]];
    found.process = &process;
    return found;
  };
  const auto take_office = [&](const auto& told, Replica::Office office) {
    replica(told).office = office;
    replica(told).ballot = told.ballot;
  };
  if (const auto* applied = event.As<paxos::SlotApplied>()) {
    Replica& self = replica(*applied);
    self.applied = applied->slot;
    self.logged = std::max(self.logged, applied->slot);
  } else if (const auto* acknowledged = event.As<paxos::SlotAcknowledged>()) {
    take_office(*acknowledged, kFollower);
    replica(*acknowledged).logged = acknowledged->slot;
  } else if (const auto* started = event.As<paxos::ElectionStarted>()) {
    take_office(*started, kCandidate);
  } else if (const auto* elected = event.As<paxos::LeaderElected>()) {
    take_office(*elected, kLeader);
  } else if (const auto* deposed = event.As<paxos::LeaderSteppedDown>()) {
    take_office(*deposed, kFollower);
  } else if (const auto* recovered = event.As<paxos::ReplicaRecovered>()) {
    Replica& self = replica(*recovered);
    self = {&process, kFollower, self.member, recovered->promised, recovered->last_slot};
  } else if (const auto* abandoned = event.As<paxos::IdentityAbandoned>()) {
    replica(*abandoned) = {&process};
  } else if (const auto* stored = event.As<paxos::VoterStored>()) {
    replica(*stored).member = stored->member;
  } else if (const auto* retired = event.As<paxos::VoterRetired>()) {
    for (auto& [seat, other] : groups_[retired->group]) {
      if (other.member == retired->member) other.member = {};
    }
  }
}

void Survey::ObserveCell(Time now, const sim::Process& process, const Event& event) {
  const auto is_news = [&](const auto* change) {
    return change != nullptr && !echoes_.IsEchoOfRevision(now, process, change->revision);
  };
  if (const auto* held = event.As<lock::LeaseHeld>(); held != nullptr && sessions_.contains(held->session)) {
    sessions_[held->session] = &process;
  } else if (const auto* opened = event.As<lock::SessionOpened>(); is_news(opened)) {
    sessions_.emplace(opened->session, nullptr);
  } else if (const auto* ended = event.As<lock::SessionEnded>(); is_news(ended)) {
    sessions_.erase(ended->session);
    std::erase_if(locks_, [&](const auto& held_lock) { return std::get<1>(held_lock.first) == ended->session; });
  } else if (const auto* granted = event.As<lock::LockGranted>(); is_news(granted)) {
    locks_[{granted->path, granted->session, granted->handle}] = granted->mode;
  } else if (const auto* freed = event.As<lock::LockFreed>(); is_news(freed)) {
    locks_.erase({freed->path, freed->session, freed->handle});
  }
}

}  // namespace tabletop::shell
