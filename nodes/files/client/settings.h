#pragma once

#include <string>
#include <vector>

#include "engine/runtime/random.h"
#include "engine/runtime/setting.h"

namespace tabletop::files {

// docs/file-service.md describes each key.
struct Settings {
  std::string placement = "pdus";
  ByteCount chunk_size = 16 * kMiB;
  // How long a healthy chunkserver may take over a small request. Callers wait longer after a time-out.
  Duration chunk_timeout = 100ms;
  // How long a client keeps trying, on each call.
  Duration patience = 6s;
  // How long a deleted file can be brought back.
  Duration trash_period = 72h;
  // How long a primary takes records without a word from the master.
  Duration primary_lease = 1min;

  Duration heartbeat = 3500ms;
  // A chunkserver that has not answered for this long is dead.
  Duration chunkserver_timeout = 10s;
  // One that has been dead for this long is forgotten.
  Duration chunkserver_expiry = 7 * 24h;
  // How long a chunk that still has two copies waits for the third to come back.
  Duration repair_delay = 15s;
  int64_t repair_streams = 16;
  ByteCount repair_rate = 16 * kMiB;  // A second, into each chunkserver.
  // Chunks move from one disk to another while it is fuller by more than this share.
  double balance_tolerance = 0.1;
  // The most that is kept free on a large disk.
  ByteCount disk_reserve = kGiB;
  Duration scrub_interval = 5min;
  ByteCount scrub_rate = 2 * kMiB;  // A second.
  Duration drain_timeout = 1min;

  std::vector<Setting> List();
  void Randomize(Random& random);
};

}  // namespace tabletop::files
