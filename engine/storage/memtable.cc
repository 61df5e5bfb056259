#include "engine/storage/memtable.h"

#include <algorithm>
#include <new>
#include <utility>

#include "engine/storage/bloom_filter.h"
#include "engine/storage/prefetch.h"
#include "engine/storage/row_index.h"

namespace tabletop::storage {
namespace {

// Each time that the prefix shrinks, every head changes, so this bounds that work.
constexpr size_t kLongestPrefix = 64;

Entry EntryOf(const RowEdit& edit, const Tombstone& tombstone) {
  Entry entry{{.row = edit.row, .family = tombstone.family, .stamp = edit.stamp}};
  if (tombstone.qualifier) {
    entry.key.kind = Kind::kColumnTombstone;
    entry.key.qualifier = *tombstone.qualifier;
    entry.key.timestamp = tombstone.range.end == 0 ? kNewest : tombstone.range.end - 1;
    entry.oldest = tombstone.range.start;
  } else if (tombstone.family) {
    entry.key.kind = Kind::kFamilyTombstone;
  }
  return entry;
}

// Whether no read can ever again depend on `next`, which sorts after `entry`.
bool Supersedes(const Entry& entry, const Entry& next, bool evicts_older) {
  const Key& key = entry.key;
  if (next.key.stamp >= key.stamp || CompareBytes(next.key.row, key.row) != 0) return false;
  if (key.kind == Kind::kRowTombstone) return true;
  if (next.key.family != key.family) return false;
  if (key.kind == Kind::kFamilyTombstone) return true;
  if (CompareBytes(next.key.qualifier, key.qualifier) != 0) return false;
  const bool is_cell = next.key.kind == Kind::kCell;
  if (key.kind == Kind::kColumnTombstone) return (is_cell ? next.key.timestamp : next.oldest) >= entry.oldest;
  return is_cell && (evicts_older || next.key.timestamp == key.timestamp);
}

}  // namespace

class Memtable::Reader final : public LayerCursor {
 public:
  Reader(const Memtable& memtable, RowSpan rows, uint64_t visible)
      : LayerCursor(rows), memtable_(memtable), visible_nodes_(visible) {}

  void Next() override {
    // An insertion invalidates a B-tree's iterators, but the entries stay where they are.
    if (nodes_when_moved_ != memtable_.nodes_) place_ = memtable_.Find(entry()->key);
    if (++steps_ % kLookAhead == 0) LookAhead();
    MoveTo(std::next(place_));
  }

  void Seek(const Key& target) override {
    Next();  // Most seeks go no further.
    if (entry() != nullptr && entry()->key < target) MoveTo(memtable_.Find(target));
  }

  void Jump(std::string_view row) override { MoveTo(memtable_.Find({row})); }

  void JumpBefore(std::string_view row) override {
    const Tree& tree = memtable_.tree_;
    for (auto place = row.empty() ? tree.end() : memtable_.Find({row}); place != tree.begin();) {
      if ((--place)->key().row < rows().start) break;
      if (place->node->number < visible_nodes_) return MoveTo(place);
    }
    StandOn(nullptr);
  }

  Stamp last_stamp() const override { return memtable_.last_stamp_; }
  bool MayTrim(uint64_t row_hash) const override { return memtable_.trimmed_rows_.contains(row_hash); }

 private:
  static constexpr uint64_t kLookAhead = 16;

  void MoveTo(Tree::const_iterator place) {
    for (place_ = place; place_ != memtable_.tree_.end(); ++place_) {
      if (place_->node->number < visible_nodes_ || rows().EndsBefore(place_->key().row)) break;
    }
    nodes_when_moved_ = memtable_.nodes_;
    StandWithin(place_ == memtable_.tree_.end() ? nullptr : &place_->node->entry);
  }

  // Nodes lie in the order in which they came, so a walk would wait for each in turn. This fetches several at once.
  void LookAhead() const {
    auto ahead = place_;
    for (uint64_t count = 0; count < kLookAhead && ++ahead != memtable_.tree_.end(); ++count) {
      Prefetch(ahead->node, 2 * sizeof(Node));
    }
  }

  const Memtable& memtable_;
  uint64_t visible_nodes_;
  uint64_t nodes_when_moved_ = 0;
  uint64_t steps_ = 0;
  Tree::const_iterator place_;
};

void Memtable::Apply(const RowEdit& edit) {
  last_stamp_ = std::max(last_stamp_, edit.stamp);
  std::string_view row;
  for (const Tombstone& tombstone : edit.tombstones) Insert(NewNode(EntryOf(edit, tombstone), row), false);
  for (const Put& put : edit.puts) {
    const Entry cell{{edit.row, put.family, put.qualifier, put.timestamp, Kind::kCell, edit.stamp}, put.value};
    Insert(NewNode(cell, row), put.evicts_older);
  }
}

const Memtable::Node* Memtable::NewNode(const Entry& entry, std::string_view& row) {
  const std::string_view new_row = row.empty() ? entry.key.row : std::string_view();
  const size_t size = sizeof(Node) + new_row.size() + entry.key.qualifier.size() + entry.value.size();
  memory_ += size;
  Node* node = new (arena_.allocate(size, alignof(Node))) Node{entry, nodes_++};
  char* next = reinterpret_cast<char*>(node + 1);
  const auto keep = [&](std::string_view text) {
    return std::string_view(std::exchange(next, next + text.copy(next, text.size())), text.size());
  };
  if (row.empty()) row = keep(new_row);
  node->entry.key.row = row;
  node->entry.key.qualifier = keep(entry.key.qualifier);
  node->entry.value = keep(entry.value);
  return node;
}

Memtable::Tree::const_iterator Memtable::Find(const Key& key) const {
  // Most searches are for the start of a row, or of its newest version, which heads alone can find.
  const Target target{HeadOf(key.row, prefix_), key};
  const auto first = tree_.lower_bound(target.head);
  return first == tree_.end() || !ByKey()(*first, target) ? first : tree_.lower_bound(target);
}

void Memtable::SharePrefix(std::string_view row) {
  if (tree_.empty()) prefix_ = row.substr(0, kLongestPrefix);
  if (CompareBytes(row.substr(0, prefix_.size()), prefix_) == 0) return;
  prefix_ = SharedPrefix(prefix_, row);
  for (const Slot& slot : tree_) slot.head = HeadOf(slot.key().row, prefix_);
}

void Memtable::Insert(const Node* node, bool evicts_older) {
  const Entry& entry = node->entry;
  SharePrefix(entry.key.row);
  const uint64_t head = HeadOf(entry.key.row, prefix_);
  const Slot slot{head, node};
  const bool is_last = tree_.empty() || ByKey()(*tree_.rbegin(), slot);  // This spares a sorted load every search.
  auto place = tree_.insert(is_last ? tree_.end() : Find(entry.key), slot);
  if (place->node != node) return;  // It is being replayed.
  bytes_ += entry.Size();
  families_.Insert(entry.key.family);
  if (entry.Uncovers()) uncovering_rows_.push_back(HashRow(entry.key.row));
  if (entry.Trims()) trimmed_rows_.insert(HashRow(entry.key.row));
  if (pins_ > 0) return;
  for (++place; place != tree_.end() && place->head == head && Supersedes(entry, place->node->entry, evicts_older);) {
    bytes_ -= place->node->entry.Size();
    place = tree_.erase(place);
  }
}

std::unique_ptr<LayerCursor> Memtable::OpenCursor(RowSpan rows, uint64_t visible) const {
  return std::make_unique<Reader>(*this, rows, visible);
}

std::vector<RowSample> Memtable::Sample(const KeyRange& range) const {
  std::vector<RowSample> samples;
  Reader reader(*this, {range.start, range.end}, nodes_);
  for (reader.Jump(range.start); reader.entry() != nullptr; reader.Next()) {
    const Entry& entry = *reader.entry();
    if (samples.empty() || samples.back().row != entry.key.row) samples.push_back({entry.key.row});
    samples.back().bytes += entry.Size();
  }
  return samples;
}

ByteCount Memtable::BytesWithin(const KeyRange& range) const {
  const auto inside = [&](const Slot& slot) { return range.Contains(slot.key().row); };
  return tree_.empty() || (inside(*tree_.begin()) && inside(*tree_.rbegin())) ? bytes_ : TotalBytes(Sample(range));
}

}  // namespace tabletop::storage
