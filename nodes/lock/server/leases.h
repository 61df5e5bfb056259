#pragma once

#include <absl/container/btree_set.h>
#include <absl/container/flat_hash_map.h>

#include <functional>
#include <optional>
#include <utility>

#include "engine/runtime/env.h"
#include "engine/runtime/scope.h"
#include "nodes/lock/client/node.h"
#include "nodes/lock/client/settings.h"

namespace tabletop::lock {

// How long renewals should last at least, with so many sessions; zero if `session_lease` will do.
Duration StretchFor(size_t sessions, const Settings& settings);

// When each session's lease ends. They live only in the leader's memory, so a renewal costs no write.
class Leases {
 public:
  // Ends a session. DEADLINE_EXCEEDED means that it may yet; any other error, that it surely will not.
  using Expire = std::function<Task<absl::Status>(SessionId)>;

  Leases(Env& env, Duration stretch, Expire expire);

  // The least that a lease lasts from now on.
  Duration stretch() const { return stretch_; }
  void Stretch(Duration stretch) { stretch_ = stretch; }

  // Gives the session a whole lease from now.
  void Start(SessionId session, Duration length);
  // When the longest lease that it has been granted ends; now, if it has none.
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
  void Prolong(SessionId session, Lease& lease);
  Task<> Countdown();
  Task<> End(SessionId session);

  Env& env_;
  Duration stretch_;
  Expire expire_;
  absl::flat_hash_map<SessionId, Lease> leases_;
  absl::btree_set<std::pair<Time, SessionId>> ends_;  // Of those that are not expiring. One timer serves them all.
  Signal first_end_changed_{env_};
  Scope timers_{env_};
};

}  // namespace tabletop::lock
