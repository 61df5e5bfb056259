// The words that every part of Paxos shares.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "engine/runtime/units.h"

namespace tabletop::paxos {

// Names one term of office. Each has at most one leader, and a later term has a higher ballot.
using Ballot = Id<struct BallotTag>;

// A place in the log, counted from 1.
using Slot = uint64_t;

// A place in a group: an index into Group::replicas. It outlasts the disks that fill it.
using Seat = uint32_t;
inline constexpr Seat kMaxSeats = 16;

// One unbroken memory of promises. A replica that loses any of it takes a new id.
using MemberId = Id<struct MemberTag>;

// Who votes, by seat. A vacant seat holds zero.
using Members = std::vector<MemberId>;

struct Group {
  // Such as "lock". Events carry it, and the names of a replica's files start with it and a dot.
  std::string name;
  // Names for Env::Resolve, in the same order everywhere.
  std::vector<std::string> replicas;
};

}  // namespace tabletop::paxos
