// The words that every part of Paxos shares.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "engine/runtime/address.h"
#include "engine/runtime/units.h"

namespace tabletop::paxos {

// Names one term of office. Each has at most one leader, and a later term has a higher ballot.
using Ballot = Id<struct BallotTag>;

// The upper half of a ballot. It is 0 until a replica is forced to carry on without a majority, which starts a later
// one. Logs of different eras may disagree on what was chosen.
using Era = uint32_t;
constexpr Era EraOf(Ballot ballot) { return ballot.value >> 32; }
constexpr Ballot FirstBallotOf(Era era) { return {uint64_t{era} << 32}; }

// A place in the log, counted from 1.
using Slot = uint64_t;

// A place where a replica runs, as a voter or as a spare: an index into Group::replicas. Nothing stored depends on it.
using Seat = uint32_t;
inline constexpr Seat kMaxSeats = 16;  // Of founders, and so of voters. Spares are not counted.

// One unbroken memory of promises. A replica that loses any of it takes a new id.
using MemberId = Id<struct MemberTag>;

// That of the replica that Format makes in `seat`.
constexpr MemberId FounderOf(Seat seat) { return {seat + uint64_t{1}}; }

// A replica, and where it was last heard from.
struct Member {
  MemberId id;
  Address address;
  Location location;
  TT_FIELDS(id, address, location);

  bool operator==(const Member&) const = default;
};

// Who votes. Zero stands for a vote that is vacant, or changing hands.
using Members = std::vector<MemberId>;

struct Group {
  // Such as "lock". Events carry it, and the names of a replica's files start with it and a dot.
  std::string name;
  // Names for Env::Resolve, of voters and spares alike. Once the group is formatted, names may come and go.
  std::vector<std::string> replicas;
  // For Format: how many of them, at the end of the list, start as spares. The group keeps as many voters as the rest.
  Seat spares = 0;
};

}  // namespace tabletop::paxos
