#pragma once

#include <absl/container/node_hash_map.h>

#include <functional>
#include <optional>

#include "engine/runtime/env.h"
#include "engine/runtime/scope.h"
#include "nodes/lock/client/node.h"
#include "nodes/lock/client/settings.h"

namespace tabletop::lock {

// How long renewals should last at least, with so many sessions; zero if `session_lease` will do.
Duration StretchFor(size_t sessions, const Settings& settings);

// A leader's timers, one for each session. They live only in its memory, so a renewal costs no write.
class Leases {
 public:
  // Ends a session. DEADLINE_EXCEEDED means that it may yet; any other error, that it surely will not.
  using Expire = std::function<Task<absl::Status>(SessionId)>;

  Leases(Env& env, Duration stretch, Expire expire)
      : env_(env), stretch_(stretch), expire_(std::move(expire)), timers_(env) {}

  // The least that a lease lasts from now on.
  Duration stretch() const { return stretch_; }
  void Stretch(Duration stretch) { stretch_ = stretch; }

  // Gives the session a whole lease from now.
  void Start(SessionId session, Duration length);
  // When the longest lease that it has been granted ends; now, if it has no timer.
  Time EndOf(SessionId session) const;
  // Makes it last a whole lease from now, and gives that length. Nothing once its expiry is under way.
  std::optional<Duration> Renew(SessionId session);

 private:
  struct Lease {
    Duration length;
    Time end;
    bool expiring = false;
  };

  Duration LengthOf(const Lease& lease) const { return std::max(lease.length, stretch_); }
  Task<> Countdown(SessionId session, Lease& lease);

  Env& env_;
  Duration stretch_;
  Expire expire_;
  absl::node_hash_map<SessionId, Lease> leases_;
  Scope timers_;
};

}  // namespace tabletop::lock
