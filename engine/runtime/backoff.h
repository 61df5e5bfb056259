#pragma once

#include <algorithm>

#include "engine/runtime/env.h"

namespace tabletop {

// Pauses between tries, doubling up to a limit, with jitter so that callers who failed together part ways.
class Backoff {
 public:
  Backoff(Env& env, Duration first, Duration longest) : env_(env), next_(first), longest_(longest) {}

  // Ends at `deadline` if that is sooner.
  Wait Pause(Time deadline = kNever) {
    const Duration pause = std::exchange(next_, std::min(2 * next_, longest_));
    return env_.SleepUntil(std::min(deadline, env_.Now() + env_.random().Between(pause / 2, pause)));
  }

 private:
  Env& env_;
  Duration next_;
  Duration longest_;
};

}  // namespace tabletop
