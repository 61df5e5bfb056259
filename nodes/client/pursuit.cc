#include "nodes/client/pursuit.h"

#include <fmt/core.h>

#include <algorithm>

#include "engine/runtime/describe.h"

namespace tabletop::client {

bool IsPermanent(const absl::Status& status) {
  return absl::IsInvalidArgument(status) || absl::IsNotFound(status) || absl::IsAlreadyExists(status) ||
         absl::IsFailedPrecondition(status) || absl::IsOutOfRange(status) || absl::IsPermissionDenied(status);
}

// A request that was ever sent may yet be acted on: even a refusal may have answered only one copy of it.
absl::Status GiveUp(const absl::Status& obstacle, bool ever_sent) {
  return {ever_sent ? absl::StatusCode::kDeadlineExceeded : absl::StatusCode::kUnavailable,
          fmt::format("the deadline passed; {}", MessageOf(obstacle))};
}

absl::Status DroppedMeanwhile(std::string_view table) {
  return absl::NotFoundError(fmt::format("table {} was dropped during the call", Quote(table)));
}

Pursuit::Pursuit(Locator& locator, std::string_view table, Spot spot, Time deadline)
    : locator_(locator),
      env_(locator.env()),
      table_(table),
      spot_(spot),
      start_(env_.Now()),
      deadline_(deadline),
      backoff_(env_, 2ms, 200ms) {}

bool Pursuit::AimFromCache() {
  const Locator::Route* cached = locator_.Cached(table_, spot_);
  if (cached == nullptr || (pinned_ && cached->table != pinned_) || env_.Now() >= deadline_) return false;
  route_ = *cached;
  return true;
}

Task<absl::Status> Pursuit::Aim() {
  while (env_.Now() < deadline_) {
    const auto found = co_await WithDeadline(env_, deadline_, locator_.Locate(table_, spot_, Timeout()));
    if (IsPermanent(found.status())) co_return found.status();
    if (found.ok()) {
      if (pinned_ && found->table != pinned_) co_return DroppedMeanwhile(table_);
      route_ = *found;
      co_return absl::OkStatus();
    }
    Meet(found.status());
    co_await backoff_.Pause(deadline_);
  }
  co_return GiveUp(obstacle_, ever_sent_ || pinned());
}

Duration Pursuit::Timeout() const { return std::max(locator_.settings().request_timeout, (env_.Now() - start_) / 16); }

Duration Pursuit::Patience(Duration work) const { return std::min(Timeout() + work, deadline_ - env_.Now()); }

Wait Pursuit::Retreat(const absl::Status& obstacle) {
  ever_sent_ = true;
  Meet(obstacle);
  if (absl::IsAborted(obstacle)) {
    locator_.ForgetTable(table_, route_.table);
  } else if (!absl::IsResourceExhausted(obstacle)) {
    locator_.Forget(table_, spot_, route_.server);
  }
  return backoff_.Pause(deadline_);
}

// A try that the deadline cut short says little.
void Pursuit::Meet(const absl::Status& obstacle) {
  if (env_.Now() < deadline_ || obstacle_.ok()) obstacle_ = obstacle;
}

}  // namespace tabletop::client
