// Which of a cluster's processes answer, and who leads its Paxos groups.
#pragma once

#include <map>
#include <optional>
#include <vector>

#include "engine/paxos/redirect.h"
#include "nodes/host/tabletopd/command.h"

namespace tabletop::tabletopd {

// How long a process that is running may take to answer.
inline constexpr Duration kRollCallPatience = 2s;

struct Presence {
  Address address;  // None if its name does not resolve.
  bool answers = false;
  bool full = false;                               // It has a seat, and no room for its log.
  std::optional<paxos::FindLeader::Reply> office;  // If it leads its group.
};

struct RollCall {
  // Asks them all at once, and gives those that are silent a few seconds.
  static Task<RollCall> Take(Connection& connection, std::vector<Member> members);
  // Of a group's seats. If none leads, it goes on asking for as long as an election might take.
  static Task<RollCall> TakeOnceElected(Connection& connection, Job group);

  // Of the group that those with this job make up. Null if none of them leads.
  const paxos::FindLeader::Reply* OfficeOf(Job job) const;
  // As its group's leader has it.
  bool Votes(const Member& member) const;
  // How many of the group's voters answer.
  int64_t VotersPresent(Job job) const;

  std::map<Member, Presence> members;
};

// An error if a process has turned this connection away, for then silence does not show that any is down.
absl::Status CheckSilenceIsTrue(const Connection& connection);

// The members that hold the group's seats.
std::vector<Member> GroupOf(const Cluster& cluster, Job job);
// "the lock cell", "the file masters' group".
std::string_view TitleOf(Job group);

}  // namespace tabletop::tabletopd
