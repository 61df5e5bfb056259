#include "nodes/client/pairing.h"

#include <algorithm>

namespace tabletop::client {

void Standing::Absorb(const Standing& other, uint64_t now) {
  if (site != other.site) {  // One of the two has yet to join the latest pairing.
    if (site < other.site) *this = other;
    if (waiting_since == 0) waiting_since = now;
    return;
  }
  received.Raise(other.received);
  settled.Raise(other.settled);
  if (other.waiting_since != 0 && (waiting_since == 0 || other.waiting_since < waiting_since)) {
    waiting_since = other.waiting_since;
  }
  gave_up = std::max(gave_up, other.gave_up);
  asked = std::max(asked, other.asked);
}

}  // namespace tabletop::client
