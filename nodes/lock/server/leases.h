#pragma once

#include <functional>
#include <map>

#include "engine/runtime/env.h"
#include "engine/runtime/scope.h"
#include "nodes/lock/client/node.h"

namespace tabletop::lock {

// A leader's timers, one for each session. They live only in its memory, so a renewal costs no write.
class Leases {
 public:
  // Ends a session. DEADLINE_EXCEEDED means that it may yet; any other error, that it surely will not.
  using Expire = std::function<Task<absl::Status>(SessionId)>;

  Leases(Env& env, Expire expire) : env_(env), expire_(std::move(expire)), timers_(env) {}

  // Gives the session a whole lease from now, unless it has a timer already.
  void Start(SessionId session, Duration length);
  void StopAll();

  // How much of the lease is left; nothing if it has no timer.
  Duration Remaining(SessionId session) const;
  // Makes it last a whole lease from now. False once its expiry is under way.
  bool Renew(SessionId session);

 private:
  struct Lease {
    Duration length;
    Time end;
    bool expiring = false;
  };

  Task<> Countdown(SessionId session, Lease& lease);

  Env& env_;
  Expire expire_;
  std::map<SessionId, Lease> leases_;
  Scope timers_;
};

}  // namespace tabletop::lock
