#pragma once

#include <cstdint>
#include <vector>

#include "engine/runtime/random.h"
#include "engine/runtime/setting.h"
#include "engine/runtime/units.h"

namespace tabletop::storage {

struct Settings {
  ByteCount block_size = 8 * kKiB;         // Before compression.
  ByteCount block_cache_size = 64 * kMiB;  // For one server.
  ByteCount scan_cache_size = 16 * kMiB;   // Likewise.
  int64_t compression_level = 1;           // zstd's; 0 does not compress.
  int64_t compaction_min_files = 4;        // A compaction is worth its cost if it merges at least this many SSTables,
  double compaction_growth = 2.5;          // which together are this many times the largest of them.
  int64_t compaction_max_files = 10;       // A tablet that has more SSTables compacts whatever the cost.

  std::vector<Setting> List();
  void Randomize(Random& random);
};

}  // namespace tabletop::storage
