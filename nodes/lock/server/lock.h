#pragma once

#include <map>
#include <optional>
#include <string>

#include "nodes/lock/client/node.h"

namespace tabletop::lock {

struct HandleRef {
  SessionId session;
  HandleId handle;
  TT_FIELDS(session, handle);

  auto operator<=>(const HandleRef&) const = default;
};

// One node's lock: who holds it, and who waits, in order.
class Lock {
 public:
  struct Request {
    HandleRef asker;
    LockMode mode = LockMode::kExclusive;
    std::optional<std::string> contents;  // What the file gets when this is granted.
    TT_FIELDS(asker, mode, contents);
  };

  LockMode mode() const { return mode_; }
  // With the generation of each one's grant.
  const std::map<HandleRef, uint64_t>& holders() const { return holders_; }
  // Null unless it waits.
  const Request* RequestOf(HandleRef handle) const;
  const Request* first_waiting() const { return queue_.empty() ? nullptr : &queue_.begin()->second; }
  bool Involves(HandleRef handle) const { return holders_.contains(handle) || places_.contains(handle); }
  bool idle() const { return holders_.empty() && queue_.empty() && delayed_since_ == 0; }
  bool Conflicts(LockMode mode) const;
  // Whether a new request would be granted at once.
  bool Admits(LockMode mode) const { return queue_.empty() && delayed_since_ == 0 && !Conflicts(mode); }

  void Enqueue(Request request, uint64_t revision);
  void Withdraw(HandleRef handle);
  // Gives whether it held the lock.
  bool Release(HandleRef handle) { return holders_.erase(handle) > 0; }
  // Grants the first request, if it can be.
  std::optional<Request> GrantNext(uint64_t revision);

  // Nothing is granted until EndDelay, which is due `delay()` after the latest call of this.
  void Delay(Duration delay, uint64_t revision);
  void EndDelay();
  Duration delay() const { return delay_; }
  uint64_t delayed_since() const { return delayed_since_; }

 private:
  LockMode mode_ = LockMode::kExclusive;
  std::map<HandleRef, uint64_t> holders_;
  std::map<uint64_t, Request> queue_;     // By the revision at which each was made.
  std::map<HandleRef, uint64_t> places_;  // In the queue.
  Duration delay_{};
  uint64_t delayed_since_ = 0;

 public:
  TT_FIELDS(mode_, holders_, queue_, places_, delay_, delayed_since_);
};

}  // namespace tabletop::lock
