#include "nodes/lock/server/leases.h"

#include "engine/runtime/seam.h"

namespace tabletop::lock {

void Leases::Start(SessionId session, Duration length) {
  const auto [entry, fresh] = leases_.try_emplace(session, Lease{length, env_.Now() + length});
  if (fresh) timers_.Spawn(Countdown(session, entry->second));
}

void Leases::StopAll() {
  timers_.Cancel();
  leases_.clear();
}

Duration Leases::Remaining(SessionId session) const {
  const auto found = leases_.find(session);
  return found == leases_.end() ? 0s : found->second.end - env_.Now();
}

bool Leases::Renew(SessionId session) {
  const auto found = leases_.find(session);
  if (found == leases_.end() || found->second.expiring) return false;
  found->second.end = env_.Now() + found->second.length;
  return true;
}

Task<> Leases::Countdown(SessionId session, Lease& lease) {
  for (;;) {
    while (env_.Now() < lease.end) co_await env_.SleepUntil(lease.end);
    lease.expiring = true;
    const absl::Status status = co_await expire_(session);
    if (status.ok()) break;
    if (absl::IsDeadlineExceeded(status)) co_return;

    // A leader that cannot expire sessions could hardly renew them, so the silence may not be the owner's fault.
    Probe<"lock.expiry-put-off">(env_);
    lease = {lease.length, env_.Now() + lease.length};
  }
  leases_.erase(session);
}

}  // namespace tabletop::lock
