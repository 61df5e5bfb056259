#include "engine/storage/layers.h"

#include <algorithm>

#include "engine/storage/memtable.h"

namespace tabletop::storage {

Stamp Layers::LastStamp() const {
  Stamp last;
  for (const SstableRef& ref : sstables) last = std::max(last, ref.sstable->last_stamp());
  for (const auto& memtable : memtables) last = std::max(last, memtable->last_stamp());
  return last;
}

std::vector<RowSample> Layers::Sample() const {
  std::vector<RowSample> samples;
  const auto add = [&](const std::vector<RowSample>& more) { samples.insert(samples.end(), more.begin(), more.end()); };
  for (const SstableRef& ref : sstables) add(ref.sstable->Sample(ref.range));
  for (const auto& memtable : memtables) add(memtable->Sample(range));
  return samples;
}

ByteCount Layers::Bytes() const {
  ByteCount bytes = 0;
  for (const SstableRef& ref : sstables) bytes += ref.Bytes();
  for (const auto& memtable : memtables) bytes += memtable->BytesWithin(range);
  return bytes;
}

}  // namespace tabletop::storage
