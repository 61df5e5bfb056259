#pragma once

#include <string>
#include <string_view>

#include "engine/paxos/group.h"
#include "engine/runtime/fields.h"

namespace tabletop::paxos {

// A majority had no leader, and this replica asks for their promises.
struct ElectionStarted {
  static constexpr std::string_view kName = "paxos.election-started";
  std::string group;
  Seat seat = 0;
  Ballot ballot;
  TT_FIELDS(group, seat, ballot);
};

// This replica has committed an entry of its own and starts to serve.
struct LeaderElected {
  static constexpr std::string_view kName = "paxos.leader-elected";
  std::string group;
  Seat seat = 0;
  Ballot ballot;
  TT_FIELDS(group, seat, ballot);
};

// A leader that crashes does not say this, and one that is paused says it late.
struct LeaderSteppedDown {
  static constexpr std::string_view kName = "paxos.leader-stepped-down";
  std::string group;
  Seat seat = 0;
  Ballot ballot;
  std::string reason;
  TT_FIELDS(group, seat, ballot, reason);
};

// Every replica must give the same hash for a slot, each time that it applies it.
struct SlotApplied {
  static constexpr std::string_view kName = "paxos.slot-applied";
  std::string group;
  Slot slot = 0;
  uint64_t hash = 0;
  TT_FIELDS(group, slot, hash);
};

// A follower has told the leader of `ballot` that its log is durable up to `slot`.
struct SlotAcknowledged {
  static constexpr std::string_view kName = "paxos.slot-acknowledged";
  std::string group;
  MemberId member;
  Ballot ballot;
  Slot slot = 0;
  TT_FIELDS(group, member, ballot, slot);
};

// What a replica starts with. It must not have gone back on its word: (promised, last_slot) is never less, compared in
// that order, than the (ballot, slot) of an earlier SlotAcknowledged by the same member.
struct ReplicaRecovered {
  static constexpr std::string_view kName = "paxos.replica-recovered";
  std::string group;
  Seat seat = 0;
  MemberId member;
  Ballot promised;
  Slot last_slot = 0;
  TT_FIELDS(group, seat, member, promised, last_slot);
};

// This replica found its state missing, damaged or superseded, as a new spare does too. It has no vote until it is
// admitted as `successor`.
struct IdentityAbandoned {
  static constexpr std::string_view kName = "paxos.identity-abandoned";
  std::string group;
  Seat seat = 0;
  MemberId successor;
  std::string reason;
  TT_FIELDS(group, seat, successor, reason);
};

// From the leader, once a change of voters is chosen. A vote that changes hands gives two.
struct MembershipChanged {
  static constexpr std::string_view kName = "paxos.membership-changed";
  std::string group;
  Slot slot = 0;
  Members members;
  TT_FIELDS(group, slot, members);
};

// From the leader: the vote of `member` may now need `heir` too. Both are zero once no vote is shared.
struct VoteShared {
  static constexpr std::string_view kName = "paxos.vote-shared";
  std::string group;
  MemberId member;
  MemberId heir;
  TT_FIELDS(group, member, heir);
};

// `member` has lost its vote to `heir`, and is a spare if it is still there. Every replica says this as it applies
// the log, and again when it replays it, so it is news only if `slot` is higher than any before.
struct VoterRetired {
  static constexpr std::string_view kName = "paxos.voter-retired";
  std::string group;
  Slot slot = 0;
  MemberId member;
  MemberId heir;
  TT_FIELDS(group, slot, member, heir);
};

// This process's files named "<group>.*" now hold the whole state of a voting member. Said by Format, on admission,
// and whenever a voter has started a new log file. It stays true until one of those files is lost or damaged, or the
// member is retired. The group keeps `seats` voters, and survives so long as this is true of a majority of that many.
// A replica that has not said this since its last IdentityAbandoned or VoterRetired is a spare.
struct VoterStored {
  static constexpr std::string_view kName = "paxos.voter-stored";
  std::string group;
  Seat seat = 0;
  Seat seats = 0;
  MemberId member;
  TT_FIELDS(group, seat, seats, member);
};

}  // namespace tabletop::paxos
