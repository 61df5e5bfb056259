#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "engine/model/key_range.h"
#include "engine/storage/block_cache.h"
#include "engine/storage/entry.h"
#include "engine/storage/file.h"
#include "engine/storage/sstable_format.h"

namespace tabletop::storage {

// An open file of sorted entries, which never changes. Its directory is in memory, and its blocks come on demand.
// Damage to any byte gives DATA_LOSS, from Open or from the read that needs that byte.
class Sstable {
 public:
  // Takes one read, or two for a large directory. A small file comes whole in that read, and goes into `cache`.
  static Task<absl::StatusOr<std::shared_ptr<const Sstable>>> Open(std::unique_ptr<Source> source, BlockCache& cache);

  Sstable(const Sstable&) = delete;
  ~Sstable();

  // Bytes that the writer stored here, and that mean nothing to the engine.
  const std::string& attachment() const { return directory_.attachment; }
  // The highest stamp that went into it, even if that entry has been dropped.
  Stamp last_stamp() const { return directory_.last_stamp; }
  ByteCount file_size() const { return source_->size(); }

  // False only if it has no row with this HashRow.
  bool MayHold(uint64_t row_hash) const;
  // About the size of its entries in `range`. The estimates add up when a range is split.
  ByteCount BytesWithin(const KeyRange& range) const;
  // A few of its rows in `range`, whose sizes add up to that.
  std::vector<RowSample> Sample(const KeyRange& range) const;

 private:
  friend class SstableCursor;

  struct Extent {
    std::string_view first_row;
    Key last;
    ByteCount start = 0;
    ByteCount end = 0;
  };

  Sstable(std::unique_ptr<Source> source, BlockCache& cache) : source_(std::move(source)), cache_(cache) {}

  std::span<const Landmark> LandmarksWithin(const KeyRange& range) const;
  // The size of the entries before the next landmark.
  ByteCount PositionAfter(const Landmark& landmark) const;
  absl::Status ParseDirectory(std::string_view packed, ByteCount offset);
  Task<absl::StatusOr<std::string>> Read(ByteCount start, ByteCount end) const;
  // Block `index`, out of `bytes` that were read at `offset`.
  absl::StatusOr<std::shared_ptr<const Block>> ParseBlock(size_t index, std::string_view bytes, ByteCount offset) const;

  std::unique_ptr<Source> source_;
  BlockCache& cache_;
  Directory directory_;
  std::shared_ptr<const Block> bounds_;  // What the extents view.
  // One of each for every block.
  std::vector<Extent> extents_;
  mutable std::vector<BlockCache::Slot> slots_;
};

}  // namespace tabletop::storage
