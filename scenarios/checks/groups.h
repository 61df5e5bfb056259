#pragma once

#include <functional>
#include <map>
#include <string>

#include "engine/paxos/group.h"
#include "engine/runtime/event.h"
#include "faults/retirees.h"
#include "sim/process.h"

namespace tabletop::checks {

// Who sits in a Paxos group.
struct Group {
  struct Replica {
    const sim::Process* process = nullptr;
    Time started = kNever;   // When its process last recovered its state; kNever while it is down.
    Time admitted = kNever;  // When it last gained its vote; kNever while it has none.
    paxos::MemberId member;  // As which it last stored a voter's state.
  };

  std::map<paxos::Seat, Replica> replicas;  // Voters and spares.
  paxos::Seat seats = 0;                    // How many should vote.
  faults::Retirees retired;

  // Whether more than half of that many are `good`.
  bool MajorityIs(const std::function<bool(const Replica&)>& good) const;
};

class Groups {
 public:
  void Observe(Time now, const sim::Process& process, const Event& event);
  void ObserveEnd(const sim::Process& process);

  // By name.
  const std::map<std::string, Group>& all() const { return groups_; }

 private:
  std::map<std::string, Group> groups_;
};

}  // namespace tabletop::checks
