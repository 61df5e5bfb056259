#pragma once

#include <absl/container/btree_set.h>

#include <cstdint>
#include <memory>
#include <memory_resource>
#include <string_view>
#include <vector>

#include "engine/model/key_range.h"
#include "engine/storage/cursor.h"
#include "engine/storage/family_set.h"
#include "engine/storage/row_edit.h"

namespace tabletop::storage {

// Recent edits, as entries in an arena and a B-tree over them. An entry that a new one supersedes leaves the tree at
// once, unless it is pinned, so a row that is written again and again stays cheap to read.
class Memtable {
 public:
  void Apply(const RowEdit& edit);

  // Until Unpin, no entry leaves. Gives the number of entries that have come so far.
  uint64_t Pin() const {
    ++pins_;
    return nodes_;
  }
  void Unpin() const { --pins_; }
  // It sees the first `visible` entries to have come. While it lives, the memtable must be pinned or get no edits.
  std::unique_ptr<LayerCursor> OpenCursor(RowSpan rows, uint64_t visible) const;

  // All that the arena holds, superseded entries too.
  ByteCount memory() const { return memory_; }
  // The size of the entries in the tree: all of them, or those in a range, which may take a walk.
  ByteCount bytes() const { return bytes_; }
  ByteCount BytesWithin(const KeyRange& range) const;
  // Every row in the range.
  std::vector<RowSample> Sample(const KeyRange& range) const;
  Stamp last_stamp() const { return last_stamp_; }
  const FamilySet& families() const { return families_; }
  // The HashRow of each entry that Uncovers.
  const std::vector<uint64_t>& uncovering_rows() const { return uncovering_rows_; }

 private:
  class Reader;

  // In the arena, followed by the bytes that it views. The entries of one edit share their row's.
  struct Node {
    Entry entry;
    uint64_t number;  // How many came before it.
  };

  struct ByKey {
    using is_transparent = void;
    static const Key& KeyOf(const Key& key) { return key; }  // NOLINT(bugprone-return-const-ref-from-parameter)
    static const Key& KeyOf(const Node* node) { return node->entry.key; }
    bool operator()(const auto& left, const auto& right) const { return KeyOf(left) < KeyOf(right); }
    // A row stands for its first key.
    bool operator()(const Node* node, std::string_view row) const { return CompareBytes(node->entry.key.row, row) < 0; }
    bool operator()(std::string_view row, const Node* node) const { return Key{row} < node->entry.key; }
  };

  using Tree = absl::btree_set<const Node*, ByKey>;

  // `row` is the arena's copy of the entry's, or empty, and then it is set.
  const Node* NewNode(const Entry& entry, std::string_view& row);
  void Insert(const Node* node, bool evicts_older);

  std::pmr::monotonic_buffer_resource arena_{4 * kKiB, std::pmr::new_delete_resource()};
  Tree tree_;
  uint64_t nodes_ = 0;
  mutable int64_t pins_ = 0;
  ByteCount memory_ = 0;
  ByteCount bytes_ = 0;
  Stamp last_stamp_;
  FamilySet families_;
  std::vector<uint64_t> uncovering_rows_;
};

}  // namespace tabletop::storage
