#pragma once

#include <memory>

#include "engine/runtime/link.h"
#include "engine/runtime/units.h"
#include "engine/storage/counters.h"
#include "engine/storage/settings.h"

namespace tabletop::storage {

class Block;

// The uncompressed blocks that one server used most recently. It must outlive the SSTables that are opened with it.
class BlockCache {
 public:
  // An SSTable has a slot for each of its blocks, so finding one takes no hashing.
  class Slot : Link {
    friend class BlockCache;
    std::shared_ptr<const Block> block_;
  };

  explicit BlockCache(ByteCount capacity) : capacity_(capacity) {}
  explicit BlockCache(const Settings& settings) : capacity_(settings.block_cache_size) {}

  const Counters& counters() const { return counters_; }

  // Null if it is not cached.
  std::shared_ptr<const Block> Find(Slot& slot);
  // Evicts others, or this one if it alone is too large. An evicted block lives until its readers are done.
  void Insert(Slot& slot, std::shared_ptr<const Block> block);
  void Evict(Slot& slot);

  ByteCount used() const { return used_; }

 private:
  ByteCount capacity_;
  ByteCount used_ = 0;
  Counters counters_;
  Link by_last_use_;
};

}  // namespace tabletop::storage
