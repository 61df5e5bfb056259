#pragma once

#include <vector>

#include "engine/runtime/address.h"
#include "engine/runtime/random.h"
#include "engine/runtime/setting.h"

namespace tabletop::paxos {

struct Settings {
  // How long followers stay loyal to a silent leader. Heartbeats, retries and election delays are fractions of it.
  Duration lease = 850ms;
  // A replica that has been unable to save for this long leaves office and falls silent until it can.
  Duration disk_timeout = 2s;
  // The log is cut by a snapshot once it outgrows both this and the last snapshot.
  ByteCount log_size = 4 * kMiB;
  // The most that one message carries of entries or of a snapshot. A larger entry travels alone.
  ByteCount batch_size = 256 * kKiB;
  // How often the files are written afresh from memory, so that rot cannot gather unseen on one disk after another.
  Duration refresh_interval = 1h;
  // A voter that has been silent for this long loses its vote to a spare, if there is one.
  Duration replace_after = 1min;

  // Where this replica runs, by which voters are spread. It is no key, since it differs from one to the next.
  Location location;

  std::vector<Setting> List();
  void Randomize(Random& random);
};

}  // namespace tabletop::paxos
