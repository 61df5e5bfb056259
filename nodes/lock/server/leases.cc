#include "nodes/lock/server/leases.h"

#include "engine/runtime/seam.h"

namespace tabletop::lock {

// Lengths double, so that they seldom change. A session renews twice in each.
Duration StretchFor(size_t sessions, const Settings& settings) {
  const double needed = 2 * static_cast<double>(sessions) / static_cast<double>(settings.session_renewal_rate);
  Duration lease = settings.session_lease;
  while (lease < settings.session_lease_limit && Seconds(lease) < needed) {
    lease = std::min(2 * lease, settings.session_lease_limit);
  }
  return lease > settings.session_lease ? lease : 0s;
}

void Leases::Start(SessionId session, Duration length) {
  Lease& lease = leases_[session] = {length};
  lease.end = env_.Now() + LengthOf(lease);
  timers_.Spawn(Countdown(session, lease));
}

Time Leases::EndOf(SessionId session) const {
  const auto found = leases_.find(session);
  return found == leases_.end() ? env_.Now() : found->second.end;
}

std::optional<Duration> Leases::Renew(SessionId session) {
  const auto found = leases_.find(session);
  if (found == leases_.end() || found->second.expiring) return std::nullopt;
  Lease& lease = found->second;
  lease.end = std::max(lease.end, env_.Now() + LengthOf(lease));
  return LengthOf(lease);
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
    lease = {lease.length, env_.Now() + LengthOf(lease)};
  }
  leases_.erase(session);
}

}  // namespace tabletop::lock
