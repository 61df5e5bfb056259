#include "nodes/lock/server/lock.h"

#include <algorithm>

namespace tabletop::lock {

const Lock::Request* Lock::RequestOf(HandleRef handle) const {
  const auto place = places_.find(handle);
  return place == places_.end() ? nullptr : &queue_.at(place->second);
}

bool Lock::Conflicts(LockMode mode) const {
  return !holders_.empty() && (mode != LockMode::kShared || mode_ != LockMode::kShared);
}

void Lock::Enqueue(Request request, uint64_t revision) {
  places_.emplace(request.asker, revision);
  queue_.emplace(revision, std::move(request));
}

void Lock::Withdraw(HandleRef handle) {
  if (const auto place = places_.extract(handle)) queue_.erase(place.mapped());
}

std::optional<Lock::Request> Lock::GrantNext(uint64_t revision) {
  if (queue_.empty() || delayed_since_ != 0 || Conflicts(queue_.begin()->second.mode)) return std::nullopt;
  Request request = std::move(queue_.begin()->second);
  Withdraw(request.asker);
  mode_ = request.mode;
  holders_.emplace(request.asker, revision);
  return request;
}

void Lock::Delay(Duration delay, uint64_t revision) {
  delay_ = std::max(delay_, delay);
  delayed_since_ = revision;
}

void Lock::EndDelay() {
  delay_ = 0s;
  delayed_since_ = 0;
}

}  // namespace tabletop::lock
