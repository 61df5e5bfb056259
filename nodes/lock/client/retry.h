#pragma once

#include "engine/runtime/backoff.h"

namespace tabletop::lock {

// Whether the same request may do better another time.
bool IsTransient(const absl::Status& status);

// Paces the tries of one request. The first are impatient, since a lost message should cost little of a lease; each
// time-out makes the next wait longer, so that a slow network or disk is outlasted.
class Retry {
 public:
  // `round_trip` is how long the last answer took.
  Retry(Env& env, Duration round_trip, Time deadline = kNever);

  // How long the next try should wait, beyond the time for which it asks to be held.
  Duration timeout() const { return timeout_; }

  // Whether to try again after this outcome. It pauses first if need be.
  Task<bool> After(const absl::Status& outcome);

 private:
  Env& env_;
  Time deadline_;
  Backoff backoff_;
  Duration timeout_;
};

}  // namespace tabletop::lock
