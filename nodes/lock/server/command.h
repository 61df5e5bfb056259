// The lock cell's log. These structs, and the requests among them, are stored: they may only grow at the end.
#pragma once

#include <string>
#include <variant>

#include "engine/paxos/group.h"
#include "nodes/lock/client/messages.h"

namespace tabletop::lock {

inline constexpr uint32_t kFormatVersion = 1;

// The lease is logged so that every later leader knows how long one may be outstanding, whatever its own settings.
struct AdmitSession {
  Token token;
  Duration lease{};
  TT_FIELDS(token, lease);
};

// Void unless it is proposed in the term whose leader saw the lease run out.
struct ExpireSession {
  SessionId session;
  paxos::Ballot ballot;
  TT_FIELDS(session, ballot);
};

using Change = std::variant<AdmitSession, ExpireSession, CloseSession, TryAcquire, WriteFile, RemoveFile>;

struct Command {
  Change change;
  uint32_t format = kFormatVersion;
  TT_FIELDS(change, format);
};

// What applying a command gives: an error, or the one number that its request is answered with.
struct Outcome {
  uint64_t value = 0;
  absl::StatusCode code = absl::StatusCode::kOk;
  std::string message;
  TT_FIELDS(value, code, message);
};

}  // namespace tabletop::lock
