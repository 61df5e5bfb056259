#pragma once

#include <absl/container/btree_set.h>

#include <cstdint>
#include <memory>
#include <memory_resource>
#include <string_view>
#include <vector>

#include "engine/model/key_range.h"
#include "engine/model/schema.h"
#include "engine/storage/cursor.h"
#include "engine/storage/row_edit.h"

namespace tabletop::storage {

// Recent edits, as entries in an arena and a B-tree over them. An entry that a new one supersedes leaves the tree at
// once, unless a cursor is open, so a row that is written again and again stays cheap to read.
class Memtable {
 public:
  void Apply(const RowEdit& edit, const Schema& schema);

  // It sees the entries that are here now, and no later ones.
  std::unique_ptr<Cursor> OpenCursor(std::string_view end) const;

  // All that the arena holds, superseded entries too.
  ByteCount memory() const { return memory_; }
  // The size of the entries in the tree: all of them, or those in a range, which may take a walk.
  ByteCount bytes() const { return bytes_; }
  ByteCount BytesWithin(const KeyRange& range) const;
  // Every row in the range.
  std::vector<RowSample> Sample(const KeyRange& range) const;
  Stamp last_stamp() const { return last_stamp_; }

 private:
  class Reader;

  // In the arena, followed by the bytes that it views.
  struct Node {
    Entry entry;
    uint64_t number;  // How many came before it.
  };

  struct ByKey {
    using is_transparent = void;
    static const Key& KeyOf(const Key& key) { return key; }  // NOLINT(bugprone-return-const-ref-from-parameter)
    static const Key& KeyOf(const Node* node) { return node->entry.key; }
    bool operator()(const auto& left, const auto& right) const { return KeyOf(left) < KeyOf(right); }
  };

  using Tree = absl::btree_set<const Node*, ByKey>;

  const Node* NewNode(const Entry& entry);
  void Insert(const Entry& entry, bool keeps_one_version);

  std::pmr::monotonic_buffer_resource arena_{4 * kKiB, std::pmr::new_delete_resource()};
  Tree tree_;
  uint64_t nodes_ = 0;
  mutable int64_t open_cursors_ = 0;
  ByteCount memory_ = 0;
  ByteCount bytes_ = 0;
  Stamp last_stamp_;
};

}  // namespace tabletop::storage
