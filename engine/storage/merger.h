#pragma once

#include <absl/container/inlined_vector.h>

#include <cstdint>
#include <memory>
#include <optional>

#include "engine/runtime/loop.h"
#include "engine/storage/cursor.h"
#include "engine/storage/layers.h"
#include "engine/storage/sstable_cursor.h"

namespace tabletop::storage {

// Every layer's entries as one sorted stream. Like a Cursor, it stalls where it would have to wait.
class Merger {
 public:
  // `layers` and `range` must outlive it. If the range is one row, give its hash: most SSTables can then be left out.
  Merger(const Layers& layers, const KeyRange& range, Access access, std::optional<uint64_t> row_hash = {});

  // At most one of these is true. With neither, it has stalled.
  bool ready() const { return stalled_.empty() && !ready_.empty(); }
  bool done() const { return stalled_.empty() && ready_.empty(); }

  // Only when it is ready.
  const Entry& entry() const { return *ready_.back()->entry(); }
  void Next();
  void Seek(const Key& target);

  // Reads all the files that it waits for, side by side, until it is ready or done. After an error it stays stalled,
  // so that a file that cannot be read never passes for one that has ended.
  Task<absl::Status> Load(Loop& loop);

 private:
  template <typename T>
  using Few = absl::InlinedVector<T, 12>;

  void Start(std::unique_ptr<Cursor> cursor, std::string_view row);
  Cursor& TakeFirst();
  void Place(Cursor& cursor);

  Few<std::unique_ptr<Cursor>> cursors_;
  // Sorted, with the first entry last. One cursor often has several entries running, and each then costs one
  // comparison, which is fewer than in a heap.
  Few<Cursor*> ready_;
  Few<Cursor*> stalled_;
};

}  // namespace tabletop::storage
