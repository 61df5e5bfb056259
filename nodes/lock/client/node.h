// What the lock cell stores: a tree of directories and small files, each of which is also a lock.
//
// Calls take a path such as "/ls/local/servers/17", where "local" may also be the cell's own name, or just
// "/servers/17". Results and events give the short form.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "engine/runtime/fields.h"

namespace tabletop::lock {

// Never reused, and higher for each session than for all before it, so it also serves as a server's incarnation.
using SessionId = Id<struct SessionTag>;
// Unique within a session.
using HandleId = Id<struct HandleTag>;

inline constexpr ByteCount kMaxPathSize = 1 * kKiB;
inline constexpr ByteCount kMaxContentsSize = 256 * kKiB;
inline constexpr ByteCount kMaxPrincipalSize = 256;
inline constexpr Duration kMaxLockDelay = 1min;

// Principals by name. Each call is checked against the lists of the one node that it concerns, as they are then.
struct AccessList {
  static constexpr const char* kAnyone = "*";
  // What the root starts with.
  static AccessList Public() { return {{kAnyone}, {kAnyone}, {kAnyone}}; }

  std::vector<std::string> readers;  // May open and read it.
  std::vector<std::string> writers;  // May write, lock and delete it, and create nodes in it.
  std::vector<std::string> owners;   // May change these lists.
  TT_FIELDS(readers, writers, owners);

  bool operator==(const AccessList&) const = default;
};

enum class NodeKind {
  kFile,
  kDirectory,
  kEphemeral,  // A file that vanishes once no handle is open on it, and any lock-delay is over.
  kClaim,      // A file that vanishes once its lock is free. Only Session::Acquire makes one.
};

enum class LockMode { kExclusive, kShared };

struct Node {
  std::string contents;
  uint64_t generation = 0;  // Rises whenever the contents or the access list are set, and is never reused.
  SessionId holder;         // The session that holds its lock exclusively, if one does.
  uint64_t sharers = 0;     // How many handles hold its lock in shared mode.
  uint64_t instance = 0;    // The generation that it was created with.
  NodeKind kind = NodeKind::kFile;
  AccessList access;
  TT_FIELDS(contents, generation, holder, sharers, instance, kind, access);
};

// One entry of a directory.
struct Child {
  std::string name;
  NodeKind kind = NodeKind::kFile;
  TT_FIELDS(name, kind);
};

// Proof of one grant of a lock. Pass it along with requests, so that their server can refuse a former holder's.
struct Sequencer {
  std::string path;
  LockMode mode = LockMode::kExclusive;
  uint64_t generation = 0;  // Higher than that of every grant of the lock that had ended before this one began.
  SessionId session;
  HandleId handle;
  TT_FIELDS(path, mode, generation, session, handle);

  bool operator==(const Sequencer&) const = default;
};

// What must hold for a change to be made. Otherwise it fails with ABORTED, and has no effect.
struct Condition {
  std::optional<uint64_t> generation;  // The node has this one.
  std::optional<Sequencer> sequencer;  // This grant, of any lock, still stands.
  TT_FIELDS(generation, sequencer);
};

// What a handle wants to be told of.
struct Interests {
  bool contents = false;  // kContentsChanged.
  bool children = false;  // kChildAdded, kChildRemoved and kChildChanged.
  bool lock = false;      // kLockAcquired, kLockReleased and, while it holds the lock, kLockWanted.
  TT_FIELDS(contents, children, lock);

  bool any() const { return contents || children || lock; }
};

struct OpenOptions {
  enum class Create {
    kNo,        // NOT_FOUND if it is absent.
    kIfAbsent,  // FAILED_PRECONDITION if it is there, and of another kind.
    kNew,       // ALREADY_EXISTS if it is there.
  };

  Create create = Create::kNo;
  // These four apply only if it is created.
  NodeKind kind = NodeKind::kFile;
  std::string contents;
  std::optional<AccessList> access;  // By default, a copy of its directory's.
  bool parents = false;              // Whether to create missing directories too, or fail with NOT_FOUND.

  Interests interests;
  // If the session expires while this handle holds the lock, nobody gets the lock for this long afterwards.
  Duration lock_delay{};
  TT_FIELDS(create, kind, contents, access, parents, interests, lock_delay);
};

// Chubby's event. It comes after the change that it tells of, so a read that follows it sees that change or a later.
struct Notice {
  enum class Kind {
    kContentsChanged,
    kChildAdded,
    kChildRemoved,
    kChildChanged,
    kLockAcquired,
    kLockReleased,
    kLockWanted,  // Another handle has asked for the lock in a mode that conflicts.
    kDeleted,     // For a handle with any interest. It is of no more use.
    // The rest concern the session, and name no handle.
    kFailOver,  // The cell has a new leader. Notices may have been lost, so read again whatever matters.
    kOverflow,  // Too many were waiting, and some were dropped. Do the same.
    kJeopardy,
    kSafe,  // The jeopardy is over.
  };

  Kind kind = Kind::kContentsChanged;
  HandleId handle;
  std::string path;  // Of the handle's node, or of the child.
  TT_FIELDS(kind, handle, path);
};

// The file at a path, or else every file below it, as of one instant.
struct Listing {
  struct Entry {
    std::string name;  // What follows the path and its slash; empty for the file at the path itself.
    std::string contents;
    uint64_t generation = 0;
    SessionId holder;
    TT_FIELDS(name, contents, generation, holder);
  };

  uint64_t version = 0;        // Never 0. Two listings of a path have one version only if they are equal.
  std::vector<Entry> entries;  // Sorted by name.
  TT_FIELDS(version, entries);
};

}  // namespace tabletop::lock
