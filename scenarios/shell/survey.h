#pragma once

#include <map>
#include <optional>
#include <string>
#include <tuple>

#include "engine/paxos/group.h"
#include "nodes/client/events.h"
#include "nodes/files/client/census.h"
#include "nodes/lock/client/events.h"
#include "scenarios/checks/leases.h"
#include "scenarios/runner/echoes.h"
#include "sim/observer.h"

namespace tabletop::shell {

// The state of the lock cell, the Paxos groups and the file service, as their events tell it. It asks no server, so it
// answers for those that are down or cut off too.
class Survey : public sim::Observer {
 public:
  struct Replica {
    enum class Office { kFollower, kCandidate, kLeader };

    const sim::Process* process = nullptr;
    Office office = Office::kFollower;
    paxos::MemberId member;  // None while it has no vote.
    paxos::Ballot ballot;    // The last that it has led, stood for or followed.
    paxos::Slot logged = 0;
    paxos::Slot applied = 0;
  };
  using Group = std::map<paxos::Seat, Replica>;
  using Grant = std::tuple<std::string, lock::SessionId, lock::HandleId>;

  const std::map<std::string, Group>& groups() const { return groups_; }
  // The sessions that the cell counts as open, each with its owner, which is null until it has had a lease.
  const std::map<lock::SessionId, const sim::Process*>& sessions() const { return sessions_; }
  // Who holds each lock, by path.
  const std::map<Grant, lock::LockMode>& locks() const { return locks_; }
  const checks::Leases& leases() const { return leases_; }
  const files::Census& census() const { return census_; }
  // The root tablet's id, and its latest owner.
  const client::Descriptor& root() const { return root_; }

  void OnEvent(Time now, const sim::Process& process, const Event& event) override;
  void OnProcessEnd(Time now, const sim::Process& process, std::string_view reason) override;

 private:
  void ObservePaxos(const sim::Process& process, const Event& event);
  void ObserveCell(Time now, const sim::Process& process, const Event& event);

  std::map<std::string, Group> groups_;
  std::map<Address, paxos::Seat> seats_;
  std::map<lock::SessionId, const sim::Process*> sessions_;
  std::map<Grant, lock::LockMode> locks_;
  runner::Echoes echoes_;
  checks::Leases leases_;
  files::Census census_;
  client::Descriptor root_{.table = client::kRootTable, .table_name = std::string(client::kRootName), .claimed = true};
};

}  // namespace tabletop::shell
