#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "engine/storage/live_cell.h"
#include "engine/storage/merger.h"
#include "engine/storage/sieve.h"
#include "engine/storage/snapshot.h"

namespace tabletop::storage {

// Moves through the cells of a snapshot that are neither deleted nor collected, a row at a time.
class CellCursor {
 public:
  enum class Found : uint8_t { kCell, kRowEnd, kStall, kWorkLimit };

  // `snapshot` must outlive it.
  CellCursor(const Snapshot& snapshot, FamilySet families, Sieve::Options sifting, Order order);

  // Goes to the first row of `range`, which must last until the next Open.
  void Open(const KeyRange& range);
  bool stalled() const { return merger_ && !merger_->ready() && !merger_->done(); }
  bool done() const { return !merger_ || merger_->done(); }
  Task<absl::Status> Load(Loop& loop) { return merger_->Load(loop); }

  // Enters the next row, when it is neither stalled nor done. Only a row that `may_rewind` can be read more than once.
  void StartRow(bool may_rewind = false);
  const std::string& row() const { return row_; }
  // Goes to the row's next cell, unless it stalls or work() reaches the limit first. Follow a cell with Pass or Rewind.
  Found Find(ByteCount work_limit = UINT64_MAX);
  // Its value is valid until Pass, and the rest until the next Find.
  LiveCell cell() const;
  // Leaves the cell, and as many others before `wanted` as it can without looking at them.
  void Pass(const Place& wanted = {});
  void Rewind();

  // Grows with the number and the size of the entries passed.
  ByteCount work() const { return work_; }
  void Charge(ByteCount work) { work_ += work; }
  uint64_t entries() const { return entries_; }
  ByteCount buffered_bytes() const { return merger_ ? merger_->buffered_bytes() : 0; }

 private:
  // Leaves an entry that is no live cell.
  void PassDead();

  const Snapshot& snapshot_;
  FamilySet families_;
  Order order_;
  Sieve sieve_;
  std::optional<Merger> merger_;
  std::string row_;
  ByteCount work_ = 0;
  uint64_t entries_ = 0;
};

}  // namespace tabletop::storage
