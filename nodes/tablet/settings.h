#pragma once

#include <vector>

#include "engine/runtime/random.h"
#include "engine/runtime/setting.h"

namespace tabletop::tablet {

struct Settings {
  // A tablet's memtable is flushed at this size. Users' writes are held back at four times it.
  ByteCount memtable_size = 4 * kMiB;
  ByteCount tablet_split_size = 128 * kMiB;
  // The commit log moves to a new file at this size. Logs are freed a file at a time.
  ByteCount log_segment_size = 4 * kMiB;
  // A server whose log takes no write for this long gives up its tablets by exiting.
  Duration log_stall_limit = 20s;
  // How many clients' latest mutations a tablet remembers. A retry from an earlier one gets "outcome unknown".
  int64_t remembered_clients = 10'000;

  std::vector<Setting> List();
  void Randomize(Random& random);
};

}  // namespace tabletop::tablet
