#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

#include "engine/storage/settings.h"

namespace tabletop::storage {

enum class Compaction {
  kMerging,  // Of some SSTables, when that is worth its cost.
  kMajor,    // Of all, which leaves no deleted data in them.
};

// Adjacent SSTables. Only those may be merged, so that each layer's writes stay later than the last one's.
struct SstableRun {
  size_t first = 0;
  size_t count = 0;

  bool operator==(const SstableRun&) const = default;
};

// Whether scans are passing so many tombstones that a major compaction will repay its cost, as in a queue.
bool IsClogged(uint64_t cells, uint64_t tombstones);

// Chooses among SSTables of these sizes, oldest first. Gives nothing if there is nothing to do.
std::optional<SstableRun> PickCompaction(std::span<const ByteCount> sizes, Compaction kind, const Settings& settings);

}  // namespace tabletop::storage
