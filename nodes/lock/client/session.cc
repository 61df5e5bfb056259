#include "nodes/lock/client/session.h"

#include <fmt/core.h>

#include "engine/runtime/seam.h"
#include "nodes/lock/client/events.h"

namespace tabletop::lock {
namespace {

// What is surely left of a span of the leader's time, if its clock is 1% fast and this one is 1% slow.
constexpr double kDriftAllowance = 0.975;

}  // namespace

Task<std::unique_ptr<Session>> Session::Open(Client& client) {
  Env& env = client.env();
  const OpenSession request{.token = {env.random().Next()}};
  for (Retry retry(env, client.round_trip_);;) {
    const Time asked = env.Now();
    const absl::StatusOr<Grant> grant = co_await client.leader_.Call(request, retry.timeout());
    if (grant.ok()) co_return std::unique_ptr<Session>(new Session(client, asked, *grant));
    if (!co_await retry.After(grant.status())) co_await env.Sleep(client.settings().session_lease / 4);
  }
}

Session::Session(Client& client, Time asked, const Grant& grant)
    : client_(client), env_(client.env()), id_(grant.session), lease_(grant.lease) {
  Extend(asked, grant);
  scope_.Spawn(Race(env_, Renew(), MindLease()));
}

Task<bool> Session::Leased(Time deadline) {
  while (!leased() && !ended_) {
    if (!co_await changed_.Next(deadline)) break;
  }
  co_return leased();
}

Task<> Session::Ended() {
  while (!ended_) co_await changed_.Next();
}

Task<absl::Status> Session::Acquire(std::string path, std::string contents) {
  const TryAcquire request{id_, std::move(path), std::move(contents)};
  absl::Status outcome;
  co_await Race(env_, Ended(), Into(outcome, Contend(request)));
  if (absl::IsAborted(outcome)) Abandon("it expired");
  if (ended_) {
    co_return absl::AbortedError(fmt::format("the session ended before it could lock {}", Quote(request.path)));
  }
  if (outcome.ok()) env_.Emit(LockAcquired{request.path, id_});
  co_return outcome;
}

Task<> Session::Close() {
  Abandon("it was closed");
  (co_await client_.Call(CloseSession{id_})).IgnoreError();
}

// The reply's journey took an unknown time, so the lease is counted from when the request left.
void Session::Extend(Time asked, const Grant& grant) {
  lease_end_ = std::max(lease_end_, asked + Scale(grant.held + grant.lease, kDriftAllowance));
  client_.round_trip_ = env_.Now() - asked - grant.held;
  if (leased()) env_.Emit(LeaseHeld{id_, lease_end_, lease_end_ - env_.Now()});
  changed_.NotifyAll();
}

// Each KeepAlive is held until half of the lease is left. That half pays for lost messages and for an election.
Task<> Session::Renew() {
  while (!ended_) {
    for (Retry retry(env_, client_.round_trip_); !ended_;) {
      const Time asked = env_.Now();
      const Duration hold = std::max<Duration>(lease_end_ - asked - lease_ / 2, 0s);
      const auto grant = co_await client_.leader_.Call(KeepAlive{id_, hold}, hold + retry.timeout(), hold);
      if (ended_) co_return;
      if (grant.ok()) {
        Extend(asked, *grant);
        break;
      }
      if (!co_await retry.After(grant.status())) Abandon(MessageOf(grant.status()));
    }
  }
}

Task<> Session::MindLease() {
  while (!ended_) {
    if (leased()) {
      co_await changed_.Next(lease_end_);
      continue;
    }
    env_.Emit(JeopardyBegan{id_});
    if (co_await Leased(lease_end_ + client_.settings().session_grace)) {
      Probe<"lock.jeopardy-survived">(env_);
    } else if (!ended_) {
      Probe<"lock.grace-ran-out">(env_);
      Abandon("its grace ran out");
    }
  }
}

Task<absl::Status> Session::Contend(const TryAcquire& request) {
  for (;;) {
    const absl::StatusOr<TryAcquire::Reply> reply = co_await client_.Call(request);
    if (IsTransient(reply.status())) continue;
    if (!reply.ok() || reply->taken_in == 0) co_return reply.status();
    // Whatever ends the watch, the next try shows where things stand.
    (co_await client_.Watch(request.path, reply->taken_in)).IgnoreError();
  }
}

void Session::Abandon(std::string_view reason) {
  if (std::exchange(ended_, true)) return;
  lease_end_ = Time::min();
  env_.Emit(SessionAbandoned{id_, std::string(reason)});
  changed_.NotifyAll();
}

}  // namespace tabletop::lock
