// What replicas say to each other. A `sent` time is the asker's own, handed back so that it can date the answer.
#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "engine/paxos/image.h"

namespace tabletop::paxos {

// The pre-vote: "would you follow me?" It changes nothing, so a replica that is cut off disturbs nobody.
struct Canvass {
  Time sent;
  Position last;
  TT_FIELDS(sent, last);
};

struct Support {
  Time sent;
  Ballot highest;  // That it has promised or stood for.
  TT_FIELDS(sent, highest);
};

// Phase 1. Only a candidate whose log is as complete as the acceptor's gets an answer, so that carries no entries.
struct Prepare {
  Promised asked;
  Position last;
  uint64_t attempt = 0;  // Random. A candidate that lost may use the same ballot again, with another log.
  TT_FIELDS(asked, last, attempt);
};

struct Promise {
  uint64_t attempt = 0;
  TT_FIELDS(attempt);
};

struct Piece {
  Snapshot part;             // Its `state` is the bytes from `offset` on.
  uint64_t fingerprint = 0;  // Of the whole. Two snapshots of one slot need not be the same bytes.
  ByteCount offset = 0;
  bool final = false;
  TT_FIELDS(part, fingerprint, offset, final);
};

// Phase 2, for the entries after `previous`, or with a piece of the snapshot that ends there. With neither it is a
// heartbeat. Each one asks for a lease.
struct Accept {
  Promised asked;
  Time sent;
  Position previous;
  Slot committed = 0;
  std::vector<Entry> entries;
  std::optional<Piece> piece;
  TT_FIELDS(asked, sent, previous, committed, entries, piece);
};

// Grants the lease. The follower's log is durable, and the same as the leader's, up to `slot`.
struct Accepted {
  Ballot ballot;
  Time sent;
  Slot slot = 0;
  TT_FIELDS(ballot, sent, slot);
};

// Grants the lease, but the follower lacks `previous`. It suggests going on after `slot`.
struct Behind {
  Ballot ballot;
  Time sent;
  Slot slot = 0;
  uint64_t fingerprint = 0;  // Of the snapshot of which it has the first `received` bytes.
  ByteCount received = 0;
  TT_FIELDS(ballot, sent, slot, fingerprint, received);
};

struct Outranked {
  Ballot promised;
  TT_FIELDS(promised);
};

// The leader has stopped serving, and frees its followers from their lease.
struct Resign {
  Ballot ballot;
  TT_FIELDS(ballot);
};

// "I have no leader": from a spare, or from a voter that has just started or cannot get elected. It also
// serves to spread the news of an era.
struct Offer {
  MemberId founder;   // See Spare.
  bool lost = false;  // No leader answers it. Whoever knows of one passes the offer on.
  TT_FIELDS(founder, lost);
};

// The leader's answer to one that has no vote, whatever that one believes: "ask again in a while".
struct Standby {
  static constexpr int kRest = 8;  // In leases.
  TT_FIELDS();
};

using Body =
    std::variant<Canvass, Support, Prepare, Promise, Accept, Accepted, Behind, Outranked, Resign, Offer, Standby>;

struct Message {
  Member sender;
  Era era = 0;
  MemberId recipient;  // Zero for whoever gets it.
  Address address;     // Zero for everywhere.
  Body body;
  TT_FIELDS(sender, era, recipient, address, body);
};

}  // namespace tabletop::paxos
