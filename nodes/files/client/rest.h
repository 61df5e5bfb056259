#pragma once

#include <algorithm>
#include <cstddef>

#include "engine/runtime/units.h"

namespace tabletop::files {

// The most that the master adds to a heartbeat before it polls a chunkserver that has nothing to tell. It adds half of
// that on average, so a fleet of 2,048 takes no more polls than one of 64. A failure is still noticed as much sooner as
// it is wider, because the first silence has the neighbours polled.
constexpr Duration LongestRest(size_t chunkservers, Duration heartbeat) {
  return 2 * (std::clamp<int64_t>(static_cast<int64_t>(chunkservers) / 64, 1, 32) - 1) * heartbeat;
}

}  // namespace tabletop::files
