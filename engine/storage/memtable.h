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

  // What the tree holds. The head spares most comparisons a visit to the node.
  struct Slot {
    mutable uint64_t head;  // Of its row, after prefix_.
    const Node* node;

    const Key& key() const { return node->entry.key; }
  };

  // What a search looks for.
  struct Target {
    uint64_t head;
    const Key& wanted;

    const Key& key() const { return wanted; }
  };

  struct ByKey {
    using is_transparent = void;
    [[gnu::always_inline]] bool operator()(const auto& left, const auto& right) const {
      return left.head != right.head ? left.head < right.head : left.key() < right.key();
    }
    // A head alone stands for every slot that has it.
    bool operator()(const Slot& slot, uint64_t head) const { return slot.head < head; }
    bool operator()(uint64_t head, const Slot& slot) const { return head < slot.head; }
  };

  using Tree = absl::btree_set<Slot, ByKey>;

  // The first slot at or after `key`.
  Tree::const_iterator Find(const Key& key) const;
  // Makes prefix_ one that `row` has too. `row` is in the arena.
  void SharePrefix(std::string_view row);
  // `row` is the arena's copy of the entry's, or empty, and then it is set.
  const Node* NewNode(const Entry& entry, std::string_view& row);
  void Insert(const Node* node, bool evicts_older);

  std::pmr::monotonic_buffer_resource arena_{4 * kKiB, std::pmr::new_delete_resource()};
  Tree tree_;
  std::string_view prefix_;  // Of every row in it.
  uint64_t nodes_ = 0;
  mutable int64_t pins_ = 0;
  ByteCount memory_ = 0;
  ByteCount bytes_ = 0;
  Stamp last_stamp_;
  FamilySet families_;
  std::vector<uint64_t> uncovering_rows_;
  absl::btree_set<uint64_t> trimmed_rows_;  // The HashRow of each entry that Trims.
};

}  // namespace tabletop::storage
