// Which of a cluster's processes answer, and who leads its Paxos groups.
#pragma once

#include <map>
#include <optional>
#include <vector>

#include "engine/paxos/redirect.h"
#include "nodes/host/tabletopd/command.h"

namespace tabletop::tabletopd {

struct Presence {
  Address address;  // None if its name does not resolve.
  bool answers = false;
  bool full = false;                               // It has a seat, and no room for its log.
  std::optional<paxos::FindLeader::Reply> office;  // If it leads its group.
};

struct RollCall {
  // Asks them all at once, and gives those that are silent a few seconds.
  static Task<RollCall> Take(Connection& connection, std::vector<Member> members);

  // Of the group that those with this job make up. Null if none of them leads.
  const paxos::FindLeader::Reply* OfficeOf(Job job) const;
  // As its group's leader has it.
  bool Votes(const Member& member) const;
  // How many of the group's voters answer.
  int64_t VotersPresent(Job job) const;

  std::map<Member, Presence> members;
};

// The members that hold the group's seats.
std::vector<Member> GroupOf(const Cluster& cluster, Job job);
// "the lock cell", "the file masters' group".
std::string_view TitleOf(Job group);

}  // namespace tabletop::tabletopd
