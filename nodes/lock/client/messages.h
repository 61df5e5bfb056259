// What the lock cell's leader answers. Each request is harmless when the network repeats it or delivers it late. Paths
// are in their short form.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "engine/paxos/group.h"
#include "engine/runtime/status.h"
#include "nodes/lock/client/operations.h"

namespace tabletop::lock {

// A random number that every copy of one request shares.
using Token = Id<struct TokenTag>;

inline absl::Status SessionHasEnded() { return absl::CancelledError("the session has ended"); }

// The node is about to change, and must leave the cache.
struct Invalidation {
  std::string path;
  TT_FIELDS(path);
};

// The lock that the handle was waiting for is now its own.
struct LockReady {
  HandleId handle;
  TT_FIELDS(handle);
};

// What a leader has to tell a session. Each term numbers its own, and sends them until they are acknowledged.
using Letter = std::variant<Invalidation, LockReady, Notice>;

// How far a session has read.
struct Bookmark {
  paxos::Ballot term;
  uint64_t letter = 0;
  TT_FIELDS(term, letter);
};

// The session will not expire for `lease` from when this was sent, which was `held` after the request arrived. Its
// owner must act on the letters before it counts on that. In a new term, or after an overflow, some have been lost.
struct Grant {
  SessionId session;
  Duration lease{};
  Duration held{};
  Bookmark through;
  std::vector<Letter> letters;
  bool overflowed = false;
  TT_FIELDS(session, lease, held, through, letters, overflowed);
};

// A copy that outlives its session opens another, which nobody uses and which soon expires.
struct OpenSession {
  static constexpr std::string_view kName = "lock.OpenSession";
  using Reply = Grant;
  Token token;
  std::string principal;
  TT_FIELDS(token, principal);
};

// Answered after `hold`, or sooner if the session has letters or is short of time.
struct KeepAlive {
  static constexpr std::string_view kName = "lock.KeepAlive";
  using Reply = Grant;
  SessionId session;
  Duration hold{};
  Bookmark read;
  TT_FIELDS(session, hold, read);
};

struct CloseSession {
  static constexpr std::string_view kName = "lock.CloseSession";
  using Reply = Empty;
  SessionId session;
  TT_FIELDS(session);
};

// Gives the `sequence` for a change that has no session.
struct TakeTicket {
  static constexpr std::string_view kName = "lock.TakeTicket";
  struct Reply {
    uint64_t sequence = 0;
    TT_FIELDS(sequence);
  };
  TT_FIELDS();
};

// A repeat gets the first answer, for as long as the cell remembers it. One older than that is refused.
struct Perform {
  static constexpr std::string_view kName = "lock.Perform";
  using Reply = Result;
  Operation operation;
  uint64_t sequence = 0;  // A session counts its changes, and has one under way at a time.
  SessionId session;
  // Without a session:
  Token token;
  std::string principal;
  TT_FIELDS(operation, sequence, session, token, principal);
};

// What is at a path.
struct View {
  std::optional<Node> node;
  std::vector<Child> children;
  TT_FIELDS(node, children);
};

struct ReadNode {
  static constexpr std::string_view kName = "lock.ReadNode";
  struct Reply {
    View view;
    paxos::Ballot cachable_in;  // The term whose leader will invalidate it before it changes, if one will.
    TT_FIELDS(view, cachable_in);
  };
  std::string path;
  std::string principal;
  bool children = false;
  SessionId cacher;
  uint64_t flushes = 0;  // How often the cacher has emptied its cache, which lets the leader forget what was in it.
  TT_FIELDS(path, principal, children, cacher, flushes);
};

struct CheckSequencer {
  static constexpr std::string_view kName = "lock.CheckSequencer";
  struct Reply {
    bool stands = false;
    TT_FIELDS(stands);
  };
  Sequencer sequencer;
  TT_FIELDS(sequencer);
};

// Answered as soon as the listing's version is not `seen_version`, or else after `hold`, with no entries.
struct WatchPath {
  static constexpr std::string_view kName = "lock.WatchPath";
  using Reply = Listing;
  std::string path;
  std::string principal;
  uint64_t seen_version = 0;
  Duration hold{};
  TT_FIELDS(path, principal, seen_version, hold);
};

}  // namespace tabletop::lock
