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

  Duration heartbeat = 3500ms;
  // A chunkserver that has not answered for this long is dead.
  Duration chunkserver_timeout = 10s;
  // How long a chunk that still has two copies waits for the third to come back.
  Duration repair_delay = 15s;
  int64_t repair_streams = 16;
  ByteCount repair_rate = 16 * kMiB;  // A second, for each stream.
  Duration scrub_interval = 5min;
  ByteCount scrub_rate = 16 * kMiB;  // A second.
  Duration drain_timeout = 1min;

  std::vector<Setting> List();
  void Randomize(Random& random);
};

}  // namespace tabletop::files
