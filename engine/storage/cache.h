#pragma once

#include <cstdint>
#include <list>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <utility>

#include "engine/runtime/link.h"
#include "engine/runtime/units.h"
#include "engine/storage/counters.h"
#include "engine/storage/settings.h"

namespace tabletop::storage {

class Block;

// The uncompressed blocks that were used most recently. It serves reads that are close to earlier ones.
class RecentBlocks {
 public:
  // A section has a slot for each of its blocks, so finding one takes no hashing.
  class Slot : Link {
    friend class RecentBlocks;
    std::shared_ptr<const Block> block_;
  };

  explicit RecentBlocks(ByteCount capacity) : capacity_(capacity) {}

  // Null if it is not cached.
  std::shared_ptr<const Block> Find(Slot& slot);
  // Evicts others, or this one if it alone is too large. An evicted block lives until its readers are done.
  void Insert(Slot& slot, std::shared_ptr<const Block> block);
  // For a block that a long scan is passing. Most such are the first to leave, so that one scan does not empty the
  // cache. A few are not, so that a range which is scanned again and again does come to stay.
  void InsertPassing(Slot& slot, std::shared_ptr<const Block> block);
  void Evict(Slot& slot);

  ByteCount used() const { return used_; }

 private:
  ByteCount capacity_;
  ByteCount used_ = 0;
  uint64_t passing_ = 0;
  Link by_last_use_;
};

using SectionId = Id<struct SectionTag>;

// What sections hold of the rows that were last read one at a time, each as a small block. It serves rows that are
// read again and again, without the rest of their blocks. Files never change, so nothing here goes stale.
class RecentRows {
 public:
  explicit RecentRows(ByteCount capacity) : capacity_(capacity) {}

  SectionId NewSection() { return last_section_ = last_section_.Next(); }
  void EvictSection(SectionId section);

  // Null if it is not cached.
  std::shared_ptr<const Block> Find(SectionId section, std::string_view row);
  // Copies the row's entries out of `block`, even if there are none.
  void Insert(SectionId section, std::string_view row, const Block& block);

  ByteCount used() const { return used_; }

 private:
  struct Item {
    SectionId section;
    std::string row;
    std::shared_ptr<const Block> entries;
    ByteCount memory = 0;
  };

  void Evict(std::list<Item>::iterator item);

  ByteCount capacity_;
  ByteCount used_ = 0;
  SectionId last_section_;
  std::list<Item> by_last_use_;
  std::map<std::pair<SectionId, std::string_view>, std::list<Item>::iterator> index_;  // Views the items' rows.
};

// One server's block cache, scan cache and counters. It must outlive the SSTables that are opened with it.
class Cache {
 public:
  explicit Cache(const Settings& settings) : blocks_(settings.block_cache_size), rows_(settings.scan_cache_size) {}

  RecentBlocks& blocks() { return blocks_; }
  RecentRows& rows() { return rows_; }
  Counters& counters() { return counters_; }
  const Counters& counters() const { return counters_; }

 private:
  RecentBlocks blocks_;
  RecentRows rows_;
  Counters counters_;
};

}  // namespace tabletop::storage
