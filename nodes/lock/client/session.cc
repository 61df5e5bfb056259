#include "nodes/lock/client/session.h"

#include <fmt/core.h>

#include "engine/runtime/seam.h"
#include "nodes/lock/client/events.h"

namespace tabletop::lock {
namespace {

// What is surely left of a span of the leader's time, if its clock is 1% fast and this one is 1% slow.
constexpr double kDriftAllowance = 0.975;

// What is left of a lease when it is renewed. It pays for lost messages and for an election, which take no longer when
// leases are long.
Duration MarginOf(Duration lease) { return std::clamp<Duration>(2s, lease / 6, lease / 2); }

}  // namespace

Task<std::unique_ptr<Session>> Session::Open(Client& client) {
  Env& env = client.env();
  // This cannot fail, so a name that is too long is left for the first call to refuse.
  const OpenSession request{{env.random().Next()}, client.principal_.substr(0, kMaxPrincipalSize)};
  const Time start = env.Now();
  for (Retry retry(env, client.round_trip_);;) {
    const Time asked = env.Now();
    const Duration timeout = retry.timeout() + std::min<Duration>((asked - start) / 64, 2s);  // Outages can take days.
    const absl::StatusOr<Grant> grant = co_await client.leader_.Call(request, timeout);
    if (grant.ok()) co_return std::unique_ptr<Session>(new Session(client, asked, *grant));
    if (!co_await retry.After(grant.status())) co_await env.Sleep(client.settings().session_lease / 4);
  }
}

Session::Session(Client& client, Time asked, const Grant& grant)
    : client_(client), env_(client.env()), id_(grant.session), read_(grant.through) {
  Extend(asked, grant);
  scope_.Spawn(Run());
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

Task<absl::StatusOr<std::unique_ptr<Handle>>> Session::OpenNode(std::string path, OpenOptions options) {
  CO_ASSIGN_OR_RETURN(path, client_.Shorten(path));
  if (options.interests.any()) ExpectLetters();
  std::unique_ptr<Handle> handle = NewHandle(path);
  const absl::StatusOr<Result> result = co_await changes_.Make(OpenHandle{handle->id(), path, std::move(options)});
  handle->closed_ = !result.ok();
  CO_RETURN_IF_ERROR(result.status());
  handle->instance_ = result->number;
  handle->created_ = result->created;
  co_return handle;
}

Task<absl::Status> Session::Acquire(std::string path, std::string contents) {
  CO_ASSIGN_OR_RETURN(path, client_.Shorten(path));
  std::unique_ptr<Handle>& handle = claims_[path];
  if (!handle) handle = NewHandle(path);
  const auto grant = co_await handle->Contend(Claim{handle->id(), path, std::move(contents)}, LockMode::kExclusive);
  if (!ended_) co_return grant.status();
  co_return absl::AbortedError(fmt::format("the session ended before it could lock {}", Quote(path)));
}

std::unique_ptr<Handle> Session::NewHandle(std::string path) {
  last_handle_ = last_handle_.Next();
  return std::unique_ptr<Handle>(new Handle(*this, last_handle_, std::move(path)));
}

Task<> Session::Close() {
  Abandon("it was closed");
  (co_await client_.Call(CloseSession{id_})).IgnoreError();
}

Task<> Session::Run() {
  Scope work(env_);
  work.Spawn(Renew());
  work.Spawn(MindLease());
  work.Spawn(changes_.Run());
  co_await work.Join(2);
  Abandon("it expired");
}

// Each KeepAlive is held until only the margin of the lease is left.
Task<> Session::Renew() {
  for (;;) {
    for (Retry retry(env_, client_.round_trip_);;) {
      const Time asked = env_.Now();
      const Duration hold = leased() ? std::max<Duration>(lease_end_ - asked - MarginOf(lease_), 0s) : 0s;
      const auto grant = co_await client_.leader_.Call(KeepAlive{id_, hold, read_}, hold + retry.timeout(), hold);
      if (ended_) co_return;
      if (grant.ok()) {
        ReadLetters(*grant);
        Extend(asked, *grant);
        break;
      }
      if (!co_await retry.After(grant.status())) co_return;
    }
  }
}

// The reply's journey took an unknown time, so the lease is counted from when the request left.
void Session::Extend(Time asked, const Grant& grant) {
  lease_ = grant.lease;
  lease_end_ = std::max(lease_end_, asked + Scale(grant.held + grant.lease, kDriftAllowance));
  client_.round_trip_ = env_.Now() - asked - grant.held;
  if (leased()) env_.Emit(LeaseHeld{id_, lease_end_, lease_end_ - env_.Now()});
  changed_.NotifyAll();
}

Task<> Session::MindLease() {
  while (!ended_) {
    if (leased()) {
      co_await changed_.Next(lease_end_);
      continue;
    }
    env_.Emit(JeopardyBegan{id_});
    cache_.Flush();
    Announce({Notice::Kind::kJeopardy});
    if (co_await Leased(lease_end_ + client_.settings().session_grace)) {
      Probe<"lock.jeopardy-survived">(env_);
      Announce({Notice::Kind::kSafe});
    } else if (!ended_) {
      Probe<"lock.grace-ran-out">(env_);
      Abandon("its grace ran out");
    }
  }
}

void Session::Abandon(std::string_view reason) {
  if (std::exchange(ended_, true)) return;
  lease_end_ = Time::min();
  env_.Emit(SessionAbandoned{id_, std::string(reason)});
  cache_.Flush();
  changes_.Stop();
  for (const auto& [id, handle] : handles_) handle->Prod();
  noticed_.NotifyAll();
  changed_.NotifyAll();
}

}  // namespace tabletop::lock
