#include "engine/storage/layers.h"

#include <algorithm>
#include <iterator>

#include "engine/storage/memtable.h"
#include "engine/storage/section.h"

namespace tabletop::storage {

Stamp Layers::LastStamp() const {
  Stamp last;
  for (const SstableRef& ref : sstables) last = std::max(last, ref.sstable->last_stamp());
  for (const auto& memtable : memtables) last = std::max(last, memtable->last_stamp());
  return last;
}

FamilySet Layers::Families() const {
  FamilySet families;
  const auto add = [&](const auto& ids) {
    for (const FamilyId id : ids) families.Insert(id);
  };
  for (const SstableRef& ref : sstables) {
    for (const auto& section : ref.sstable->sections()) add(section->families());
  }
  for (const auto& memtable : memtables) add(memtable->families());
  return families;
}

std::vector<RowSample> Layers::Sample() const {
  std::vector<RowSample> samples;
  for (const SstableRef& ref : sstables) {
    for (const auto& section : ref.sstable->sections()) section->Sample(ref.range, samples);
  }
  for (const auto& memtable : memtables) std::ranges::copy(memtable->Sample(range), std::back_inserter(samples));
  return samples;
}

ByteCount Layers::Bytes() const {
  ByteCount bytes = 0;
  for (const SstableRef& ref : sstables) bytes += ref.Bytes();
  for (const auto& memtable : memtables) bytes += memtable->BytesWithin(range);
  return bytes;
}

}  // namespace tabletop::storage
