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

// It has learnt that it holds the lock, which counts only while the lease does.
struct LockAcquired {
  static constexpr std::string_view kName = "lock.lock-acquired";
  std::string path;
  SessionId session;
  TT_FIELDS(path, session);
};

// From the cell. Every replica emits these as it applies the log, and again when it replays it. `revision` numbers
// the cell's changes, so an event is news only if its revision is higher than any seen before.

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
  TT_FIELDS(revision, path, session);
};

}  // namespace tabletop::lock
