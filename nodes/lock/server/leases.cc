#include "nodes/lock/server/leases.h"

#include "engine/runtime/seam.h"

namespace tabletop::lock {

// Lengths double, so that they seldom change. A session renews at most twice in each.
Duration StretchFor(size_t sessions, const Settings& settings) {
  const double needed = 2 * static_cast<double>(sessions) / static_cast<double>(settings.session_renewal_rate);
  Duration lease = settings.session_lease;
  while (lease < settings.session_lease_limit && Seconds(lease) < needed) {
    lease = std::min(2 * lease, settings.session_lease_limit);
  }
  return lease > settings.session_lease ? lease : 0s;
}

Leases::Leases(Env& env, Duration stretch, Expire expire) : env_(env), stretch_(stretch), expire_(std::move(expire)) {
  timers_.Spawn(Countdown());
}

void Leases::Start(SessionId session, Duration length) {
  Prolong(session, leases_.try_emplace(session, Lease{length, env_.Now()}).first->second);
}

Time Leases::EndOf(SessionId session) const {
  const auto found = leases_.find(session);
  return found == leases_.end() ? env_.Now() : found->second.end;
}

std::optional<Duration> Leases::Renew(SessionId session) {
  const auto found = leases_.find(session);
  if (found == leases_.end() || found->second.expiring) return std::nullopt;
  Prolong(session, found->second);
  return LengthOf(found->second);
}

void Leases::Prolong(SessionId session, Lease& lease) {
  const Time before = std::exchange(lease.end, std::max(lease.end, env_.Now() + LengthOf(lease)));
  if (ends_.empty() || lease.end < ends_.begin()->first) first_end_changed_.NotifyAll();
  ends_.erase({before, session});
  ends_.emplace_hint(ends_.end(), lease.end, session);
}

Task<> Leases::Countdown() {
  for (;; co_await first_end_changed_.Next(ends_.empty() ? kNever : ends_.begin()->first)) {
    while (!ends_.empty() && ends_.begin()->first <= env_.Now()) {
      timers_.Spawn(End(ends_.extract(ends_.begin()).value().second));
    }
  }
}

Task<> Leases::End(SessionId session) {
  leases_.at(session).expiring = true;
  const absl::Status status = co_await expire_(session);
  if (status.ok()) {
    leases_.erase(session);
  } else if (!absl::IsDeadlineExceeded(status)) {
    // A leader that cannot expire sessions could hardly renew them, so the silence may not be the owner's fault.
    Probe<"lock.expiry-put-off">(env_);
    Lease& lease = leases_.at(session);
    lease.expiring = false;
    Prolong(session, lease);
  }
}

}  // namespace tabletop::lock
