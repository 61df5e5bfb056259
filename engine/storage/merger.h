#pragma once

#include <absl/container/inlined_vector.h>

#include <cstdint>
#include <memory>
#include <string>

#include "engine/runtime/loop.h"
#include "engine/storage/cursor.h"
#include "engine/storage/family_set.h"
#include "engine/storage/layers.h"
#include "engine/storage/row_stream.h"
#include "engine/storage/section_cursor.h"

namespace tabletop::storage {

// Every layer's entries as one sorted stream. Like a Cursor, it stalls where it would have to wait.
class Merger {
 public:
  struct Options {
    Access access;
    Order order = Order::kAscending;
    uint64_t visible = UINT64_MAX;  // How many of the last memtable's entries it sees.
  };

  // It opens only the sections that have row tombstones or one of `families`. The first three must outlive it.
  Merger(const Layers& layers, const KeyRange& range, const FamilySet& families, const Options& options);

  // At most one of these is true. With neither, it has stalled.
  bool ready() const { return stalled_.empty() && !ready_.empty(); }
  bool done() const { return stalled_.empty() && ready_.empty(); }

  // These are only for when it is ready.
  const Entry& entry() const { return *ready_.back()->entry(); }
  void Next();
  // To the first entry at or after `target`, which is ahead, in the current row.
  void Seek(const Key& target);
  // The same for a `target` in the current column, unless a tombstone may lie on the way. Then it is Next.
  void SeekVersion(const Key& target);
  // The highest stamp in the entry's layer; and a Seek that moves only that layer.
  Stamp layer_stamp() const { return ready_.back()->last_stamp(); }
  void SeekLayer(const Key& target);
  // If the entry is of a family that was not asked for, moves past that family and gives true.
  bool SkipUnwanted();
  // At the start of a row: makes it the one that Rewind returns to.
  void MarkRow();

  // Not while it has stalled. `row` is the one that was marked.
  void Rewind(std::string_view row);

  // Reads all the files that it waits for, side by side, until it is ready or done. After an error it stays stalled,
  // so that a file that cannot be read never passes for one that has ended.
  Task<absl::Status> Load(Loop& loop);
  ByteCount buffered_bytes() const;

 private:
  template <typename T>
  using Few = absl::InlinedVector<T, 12>;

  bool Wants(FamilyId family) const { return family == kWholeRow || families_.Contains(family); }
  [[gnu::always_inline]] bool Before(const Key& left, const Key& right) const {
    const auto rows = CompareBytes(left.row, right.row);
    return rows == 0 ? left.CompareWithinRow(right) < 0 : (rows < 0) == (order_ == Order::kAscending);
  }
  void Start(std::unique_ptr<LayerCursor> layer);
  void Enlist(Cursor& cursor);
  // Puts the last of ready_, which has moved, where it now belongs.
  void Resettle();

  const FamilySet& families_;
  Order order_;
  Few<std::unique_ptr<Cursor>> cursors_;
  // Sorted, with the first entry last. One cursor often has several entries running, and each then costs one
  // comparison, which is fewer than in a heap.
  Few<Cursor*> ready_;
  Few<Cursor*> stalled_;
  Few<Cursor*> marked_;
  std::string skipping_in_;  // A row that SkipUnwanted's target views.
};

}  // namespace tabletop::storage
