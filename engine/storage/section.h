#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "engine/model/key_range.h"
#include "engine/storage/cache.h"
#include "engine/storage/entry.h"
#include "engine/storage/family_set.h"
#include "engine/storage/file.h"
#include "engine/storage/row_index.h"
#include "engine/storage/sstable_format.h"

namespace tabletop::storage {

// Bytes of a file, and where they are in it.
struct Window {
  ByteCount start = 0;
  std::string bytes;

  // Counts the read. DATA_LOSS if it comes short.
  static Task<absl::StatusOr<Window>> Read(Source& source, ByteCount start, ByteCount end, Counters& counters);

  bool Holds(ByteCount from, ByteCount to) const { return from >= start && to <= start + bytes.size(); }
  std::string_view View(ByteCount from, ByteCount to) const { return {bytes.data() + (from - start), to - from}; }
};

// The part of an SSTable that holds one locality group: sorted blocks, with an index that stays in memory.
class Section {
 public:
  // DATA_LOSS unless the index describes blocks that end by `limit`. `last_stamp` is its file's.
  static absl::StatusOr<std::unique_ptr<Section>> Open(SectionIndex index, ByteCount limit, Stamp last_stamp,
                                                       Source& source, Cache& cache);

  Section(const Section&) = delete;
  ~Section();

  // Reads the whole of an in-memory section. Of another, caches the blocks if `read` is the whole file. A damaged block
  // is left for the read that needs it to report, so that the other rows can be served.
  Task<absl::Status> Preload(const Window& read);

  const std::vector<FamilyId>& families() const { return index_.families; }
  // False only if it has no row with this HashRow.
  bool MayHold(uint64_t row_hash) const;
  // About the size of its entries in `range`. The estimates add up when a range is split.
  ByteCount BytesWithin(const KeyRange& range) const;
  // Adds a few of its rows in `range`, whose sizes add up to that.
  void Sample(const KeyRange& range, std::vector<RowSample>& samples) const;

 private:
  friend class SectionCursor;

  struct Extent {
    std::string_view first_row;
    Key last;
    ByteCount start = 0;
    ByteCount end = 0;
  };

  Section(SectionIndex index, Stamp last_stamp, Source& source, Cache& cache)
      : index_(std::move(index)),
        last_stamp_(last_stamp),
        source_(source),
        cache_(cache),
        id_(cache.rows().NewSection()) {}

  Key KeyBefore(size_t block) const { return block == 0 ? Key{} : extents_[block - 1].last; }
  // How many blocks end before `row`.
  size_t BlocksBefore(std::string_view row) const;
  std::span<const Landmark> LandmarksWithin(const KeyRange& range) const;
  // The size of the entries before the next landmark.
  ByteCount PositionAfter(const Landmark& landmark) const;
  absl::StatusOr<std::shared_ptr<const Block>> ParseBlock(size_t block, const Window& window) const;

  SectionIndex index_;
  Stamp last_stamp_;
  Source& source_;
  Cache& cache_;
  SectionId id_;
  std::shared_ptr<const Block> bounds_;  // What the extents view.
  // One of each for every block.
  std::vector<Extent> extents_;
  RowIndex last_rows_;
  mutable std::vector<RecentBlocks::Slot> slots_;
  std::vector<std::shared_ptr<const Block>> resident_;  // Only if it is in memory.
};

}  // namespace tabletop::storage
