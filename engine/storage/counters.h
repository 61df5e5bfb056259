#pragma once

#include <cstdint>

#include "engine/runtime/fields.h"

namespace tabletop::storage {

// What one server's SSTables have done since it started. Cache::counters() gives them.
struct Counters {
  uint64_t file_reads = 0;  // Of any kind: to open a file, to serve a read or to merge.
  ByteCount bytes_read = 0;
  // The rest count what is done for reads, and for merges that are small enough to use the caches.
  uint64_t block_reads = 0;  // Blocks that had to come from a file.
  uint64_t block_cache_hits = 0;
  uint64_t scan_cache_hits = 0;
  uint64_t in_memory_hits = 0;  // Blocks of in-memory groups.
  uint64_t bloom_skips = 0;     // Sections that a read of one row left out.
  TT_FIELDS(file_reads, bytes_read, block_reads, block_cache_hits, scan_cache_hits, in_memory_hits, bloom_skips);
};

}  // namespace tabletop::storage
