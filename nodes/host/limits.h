#pragma once

#include <cstddef>

#include "engine/runtime/units.h"

namespace tabletop::host {

// What a process will spend on those who connect to it.
struct Limits {
  size_t strangers = 128;     // Callers at each port who have not yet shown that they belong.
  size_t connections = 4096;  // With peers. No more than half of the process's descriptors go to them.

  ByteCount backlog = 64 * kMiB;  // While this much waits for one peer, further messages to it are dropped.
  ByteCount buffered = kGiB;      // Waiting to be sent, or received in part, over all connections.

  Duration patience = 10s;  // For a stranger to be done, and for the next byte of a message.
  // A connection is dropped after this long without an acknowledgement. Left alone, TCP would back off for minutes, and
  // be slow to notice that a partition has healed.
  Duration silence = 5s;
  Duration check_interval = 1s;  // Between looks for stalled connections and changed certificates.
};

}  // namespace tabletop::host
