#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "nodes/lock/client/node.h"

namespace tabletop::lock {

// From the process that owns a session.

// It will act as the session's owner until `until` by its own clock, which is `remaining` from now.
struct LeaseHeld {
  static constexpr std::string_view kName = "lock.lease-held";
  SessionId session;
  Time until;
  Duration remaining{};
  TT_FIELDS(session, until, remaining);
};

// Its lease ran out before it was renewed. The session may yet be saved.
struct JeopardyBegan {
  static constexpr std::string_view kName = "lock.jeopardy-began";
  SessionId session;
  TT_FIELDS(session);
};

// It makes no more use of the session, whatever was left of the lease.
struct SessionAbandoned {
  static constexpr std::string_view kName = "lock.session-abandoned";
  SessionId session;
  std::string reason;
  TT_FIELDS(session, reason);
};

// It has learnt that it holds the lock. It believes so whenever its lease holds, until LockReleased for that handle,
// SessionAbandoned or the end of its process. Two handles of one session exclude each other like any others.
struct LockAcquired {
  static constexpr std::string_view kName = "lock.lock-acquired";
  std::string path;
  SessionId session;
  HandleId handle;
  LockMode mode = LockMode::kExclusive;
  uint64_t generation = 0;  // Its sequencer's.
  TT_FIELDS(path, session, handle, mode, generation);
};

// It no longer believes that it holds the lock, and is about to tell the cell.
struct LockReleased {
  static constexpr std::string_view kName = "lock.lock-released";
  std::string path;
  SessionId session;
  HandleId handle;
  TT_FIELDS(path, session, handle);
};

// From the cell. Every replica emits these as it applies the log, and again when it replays it. `revision` numbers
// the cell's changes, and one change may give several events, which are news only from the first replica to reach it.

struct SessionOpened {
  static constexpr std::string_view kName = "lock.session-opened";
  uint64_t revision = 0;
  SessionId session;
  TT_FIELDS(revision, session);
};

// Its locks went with it. Whether it expired or was closed, its owner must by now hold no lease.
struct SessionEnded {
  static constexpr std::string_view kName = "lock.session-ended";
  uint64_t revision = 0;
  SessionId session;
  bool expired = false;
  TT_FIELDS(revision, session, expired);
};

struct LockGranted {
  static constexpr std::string_view kName = "lock.lock-granted";
  uint64_t revision = 0;
  std::string path;
  SessionId session;
  HandleId handle;
  LockMode mode = LockMode::kExclusive;
  TT_FIELDS(revision, path, session, handle, mode);
};

// The grant is over. If its session expired, nobody gets the lock for the handle's lock-delay, which is `delay`.
struct LockFreed {
  static constexpr std::string_view kName = "lock.lock-freed";
  uint64_t revision = 0;
  std::string path;
  SessionId session;
  HandleId handle;
  Duration delay{};
  TT_FIELDS(revision, path, session, handle, delay);
};

// From the leader: it carries so many sessions that each renewal now lasts at least `lease`, or zero if no longer.
struct LeasesStretched {
  static constexpr std::string_view kName = "lock.leases-stretched";
  uint64_t sessions = 0;
  Duration lease{};
  TT_FIELDS(sessions, lease);
};

}  // namespace tabletop::lock
