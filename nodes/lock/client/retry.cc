#include "nodes/lock/client/retry.h"

namespace tabletop::lock {
namespace {

constexpr double kTimeoutGrowth = 1.3;
constexpr Duration kShortestTimeout = 150ms;
constexpr Duration kLongestTimeout = 3s;

}  // namespace

bool IsTransient(const absl::Status& status) {
  return absl::IsDeadlineExceeded(status) || absl::IsUnavailable(status) || absl::IsResourceExhausted(status);
}

Retry::Retry(Env& env, Duration round_trip, Time deadline)
    : env_(env),
      deadline_(deadline),
      backoff_(env, 10ms, 200ms),
      timeout_(std::clamp(2 * round_trip, kShortestTimeout, kLongestTimeout)) {}

Task<bool> Retry::After(const absl::Status& outcome) {
  if (!IsTransient(outcome) || env_.Now() >= deadline_) co_return false;
  if (absl::IsDeadlineExceeded(outcome)) {
    timeout_ = std::min(Scale(timeout_, kTimeoutGrowth), kLongestTimeout);
  } else {
    co_await backoff_.Pause();
  }
  co_return true;
}

}  // namespace tabletop::lock
