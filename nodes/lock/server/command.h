// The lock cell's log. These structs, and the requests among them, are stored: they may only grow at the end.
#pragma once

#include <set>
#include <string>
#include <variant>

#include "nodes/lock/client/messages.h"

namespace tabletop::lock {

inline constexpr uint32_t kFormatVersion = 2;

// The lease is logged so that every later leader knows how long one may be outstanding, whatever its own settings.
struct AdmitSession {
  Token token;
  Duration lease{};
  std::string principal;
  TT_FIELDS(token, lease, principal);
};

// Void unless it is proposed in the term whose leader saw the lease run out.
struct ExpireSession {
  SessionId session;
  paxos::Ballot ballot;
  TT_FIELDS(session, ballot);
};

// From now on the session may cache nodes in that area, so a new leader must hear from it before it changes any.
struct NoteCaching {
  SessionId session;
  std::string area;
  TT_FIELDS(session, area);
};

// Any session may have been granted a lease of this length, if that is longer than its own.
struct StretchLeases {
  Duration lease{};
  TT_FIELDS(lease);
};

// Void unless `since` is the revision at which the lock's delay last began.
struct EndLockDelay {
  std::string path;
  uint64_t since = 0;
  TT_FIELDS(path, since);
};

using Change =
    std::variant<AdmitSession, ExpireSession, CloseSession, Perform, NoteCaching, StretchLeases, EndLockDelay>;

struct Command {
  uint32_t format = kFormatVersion;
  Change change;
  // The Checksums of the paths that no session caches, or will until this is applied. It may change no other node.
  std::set<uint64_t> uncached;
  TT_FIELDS(format, change, uncached);
};

// What applying a command gives.
struct Outcome {
  static Outcome Of(const absl::StatusOr<Result>& result) {
    return {result.value_or(Result{}), result.status().code(), std::string(result.status().message())};
  }
  absl::StatusOr<Result> Unpack() const {
    RETURN_IF_ERROR(absl::Status(code, message));
    return result;
  }

  Result result;
  absl::StatusCode code = absl::StatusCode::kOk;
  std::string message;
  TT_FIELDS(result, code, message);
};

}  // namespace tabletop::lock
