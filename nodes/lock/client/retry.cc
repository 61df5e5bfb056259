#include "nodes/lock/client/retry.h"

namespace tabletop::lock {
namespace {

constexpr double kTimeoutGrowth = 1.3;
constexpr Duration kLongestTimeout = 3s;

}  // namespace

bool IsTransient(const absl::Status& status) {
  return absl::IsDeadlineExceeded(status) || absl::IsUnavailable(status) || absl::IsResourceExhausted(status);
}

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
