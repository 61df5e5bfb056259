#pragma once

#include <vector>

#include "engine/runtime/random.h"
#include "engine/runtime/setting.h"

namespace tabletop::tablet {

struct Settings {
  // A tablet's memtable is flushed at this size. Users' writes are held back at four times it.
  ByteCount memtable_size = 4 * kMiB;
  ByteCount tablet_split_size = 128 * kMiB;
  // A tablet with this many requests a second may be split, to spread its load.
  int64_t tablet_split_load = 50;
  // A tablet may be merged once it has stayed this long under a quarter of that size and a sixteenth of that load.
  Duration merge_delay = 10min;
  // How often a busy server sees whether its load has changed enough to tell the master.
  Duration load_report_period = 1s;
  // How often a tablet that takes writes is rewritten whole. One that only ages waits eight times as long.
  Duration major_compaction_period = 24h;
  // How often a tablet with a rule on age advances its horizon.
  Duration horizon_period = 1min;
  // The commit log moves to a new file at this size. Logs are freed a file at a time.
  ByteCount log_segment_size = 4 * kMiB;
  // A tablet is flushed rather than keep more than this much of its server's log, or more than two segments once the
  // log has stayed in one for `log_linger`.
  ByteCount log_backlog = 512 * kMiB;
  Duration log_linger = 8s;
  // A dead server's log segment of this size is sorted by one server for all. A smaller one is read by each.
  ByteCount shared_sort_size = 256 * kKiB;
  // How much of dead servers' logs a server keeps sorted.
  ByteCount sort_memory = 256 * kMiB;
  // A server whose log takes no write for this long gives up its tablets by exiting.
  Duration log_stall_limit = 20s;
  // How many clients' latest mutations a tablet remembers. A retry from an earlier one gets "outcome unknown".
  int64_t remembered_clients = 10'000;

  std::vector<Setting> List();
  void Randomize(Random& random);
};

}  // namespace tabletop::tablet
