#pragma once

#include <memory>
#include <string>
#include <vector>

#include "engine/model/key_range.h"
#include "engine/model/schema.h"
#include "engine/storage/entry.h"
#include "engine/storage/family_set.h"
#include "engine/storage/sstable.h"

namespace tabletop::storage {

class Memtable;

// One tablet's share of an SSTable. The children of a split share their parent's files.
struct SstableRef {
  std::shared_ptr<const Sstable> sstable;
  std::string name;  // The caller's; the engine uses it only in errors.
  KeyRange range;    // Rows outside it do not count.

  // About the size of the entries that count, before compression.
  ByteCount Bytes() const { return sstable->BytesWithin(range); }
};

// Some or all of a tablet's data, oldest first. Holding it keeps that data readable, whatever the tablet does next.
struct Layers {
  Schema schema;
  KeyRange range;
  std::vector<SstableRef> sstables;  // Their ranges lie within that one.
  std::vector<std::shared_ptr<const Memtable>> memtables;
  Timestamp horizon = 0;

  // The highest stamp that went into any of them.
  Stamp LastStamp() const;
  // Those that any of them has entries of, even outside the range.
  FamilySet Families() const;
  // Rows from every layer, within the range and in no order. It walks the memtables.
  std::vector<RowSample> Sample() const;
  // About the size of the entries within the range, before compression.
  ByteCount Bytes() const;
};

}  // namespace tabletop::storage
