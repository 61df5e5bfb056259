#pragma once

#include <absl/container/btree_map.h>

#include <string>
#include <string_view>
#include <vector>

#include "engine/runtime/random.h"
#include "sim/sectors.h"

namespace tabletop::sim {

// The truth about one file: what the page cache shows, what the disk holds, and which of that is silently wrong.
// Nothing here takes time or fails.
class StoredFile {
 public:
  // What one sync covers.
  struct SyncPoint {
    uint64_t epoch = 0;
    ByteCount size = 0;
    ByteCount dirty_bytes = 0;
  };

  // What a process would read.
  ByteCount size() const { return size_; }
  std::string Read(ByteCount offset = 0, ByteCount length = UINT64_MAX) const;
  // What would be left if power failed now and every unsynced write were dropped.
  ByteCount durable_size() const { return durable_size_; }
  std::string ReadDurable(ByteCount offset = 0, ByteCount length = UINT64_MAX) const;

  bool has_unsynced_writes() const { return !unsynced_.empty(); }
  // Whether any sector on the disk is not what was written and synced there, with no error ever reported.
  bool damaged() const { return !damage_.empty(); }
  std::vector<SectorIndex> DamagedSectors() const;
  // Sectors that a failed sync dropped: the cache shows them, but they will never reach the disk.
  std::vector<SectorIndex> DroppedSectors() const;

  void Write(ByteCount offset, std::string_view bytes);
  void Truncate(ByteCount size);
  SyncPoint BeginSync();
  // False if a later sync overtook this one and failed.
  bool FinishSync(const SyncPoint& point);
  // As Linux does, marks the pages clean without writing them.
  void FailSync(const SyncPoint& point);
  // Empties the cache. Each unsynced sector is kept, dropped or torn.
  void LosePower(Random& random);

  // Silent damage, which the next read sees. Flips a bit of `sector`, or fills it with noise or zeros.
  void Rot(SectorIndex sector, Random& random);
  // The unsynced writes never happen, though the file keeps their length and a sync will succeed.
  void LoseWrites();
  // The same, but they land elsewhere in the file.
  void MisdirectWrites(Random& random);

 private:
  // Sectors changed before the sync numbered `epoch` began.
  struct Run {
    SectorIndex first;
    SectorIndex end;
    uint64_t epoch;
    bool written;  // Else cut off by a truncation, which cannot tear a sector.
  };

  std::string_view OnDisk(SectorIndex sector) const;
  void ChangeCache(SectorIndex sector, std::string_view bytes);
  void AddRun(SectorIndex first, SectorIndex end, bool written);
  void Flush(SectorIndex sector);
  void Settle(SectorIndex sector, std::string bytes);
  void Damage(SectorIndex sector, std::string bytes);
  void CutTo(ByteCount size);

  Sectors cache_;                                      // Marked where the disk differs.
  absl::btree_map<SectorIndex, std::string> on_disk_;  // For marked sectors; absent means zeros.
  std::vector<Run> unsynced_;
  absl::btree_map<SectorIndex, bool> damage_;  // True once overwritten in the cache.
  ByteCount size_ = 0;
  ByteCount durable_size_ = 0;
  uint64_t epoch_ = 1;
  uint64_t synced_epoch_ = 0;
  uint64_t failed_epoch_ = 0;
};

}  // namespace tabletop::sim
