#include "engine/storage/memtable.h"

#include <algorithm>
#include <new>

namespace tabletop::storage {
namespace {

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
bool Supersedes(const Entry& entry, const Entry& next, bool keeps_one_version) {
  const Key& key = entry.key;
  if (next.key.stamp >= key.stamp || next.key.row != key.row) return false;
  if (key.kind == Kind::kRowTombstone) return true;
  if (next.key.family != key.family) return false;
  if (key.kind == Kind::kFamilyTombstone) return true;
  if (next.key.qualifier != key.qualifier) return false;
  const bool is_cell = next.key.kind == Kind::kCell;
  if (key.kind == Kind::kColumnTombstone) return (is_cell ? next.key.timestamp : next.oldest) >= entry.oldest;
  return is_cell && (keeps_one_version || next.key.timestamp == key.timestamp);
}

}  // namespace

class Memtable::Reader final : public Cursor {
 public:
  Reader(const Memtable& memtable, std::string_view end)
      : Cursor(end), memtable_(memtable), visible_nodes_(memtable.nodes_) {
    ++memtable_.open_cursors_;
  }
  ~Reader() override { --memtable_.open_cursors_; }

  void Next() override {
    // An insertion invalidates a B-tree's iterators, but the entries stay where they are.
    MoveTo(nodes_when_moved_ == memtable_.nodes_ ? std::next(place_) : memtable_.tree_.upper_bound(entry()->key));
  }

  void Seek(const Key& target) override {
    if (entry() != nullptr) {
      Next();  // Most seeks go no further.
      if (entry() == nullptr || entry()->key >= target) return;
    }
    MoveTo(memtable_.tree_.lower_bound(target));
  }

 private:
  void MoveTo(Tree::const_iterator place) {
    for (place_ = place; place_ != memtable_.tree_.end(); ++place_) {
      if ((*place_)->number < visible_nodes_ || EndsBefore((*place_)->entry.key.row)) break;
    }
    nodes_when_moved_ = memtable_.nodes_;
    StandOn(place_ == memtable_.tree_.end() ? nullptr : &(*place_)->entry);
  }

  const Memtable& memtable_;
  uint64_t visible_nodes_;
  uint64_t nodes_when_moved_ = 0;
  Tree::const_iterator place_;
};

void Memtable::Apply(const RowEdit& edit, const Schema& schema) {
  last_stamp_ = std::max(last_stamp_, edit.stamp);
  for (const Tombstone& tombstone : edit.tombstones) Insert(EntryOf(edit, tombstone), false);
  for (const Put& put : edit.puts) {
    const Family* family = schema.Find(put.family);
    Insert({{edit.row, put.family, put.qualifier, put.timestamp, Kind::kCell, edit.stamp}, put.value},
           family != nullptr && family->max_versions == 1);
  }
}

const Memtable::Node* Memtable::NewNode(const Entry& entry) {
  const size_t size = sizeof(Node) + entry.key.row.size() + entry.key.qualifier.size() + entry.value.size();
  memory_ += size;
  Node* node = new (arena_.allocate(size, alignof(Node))) Node{entry, nodes_++};
  char* next = reinterpret_cast<char*>(node + 1);
  for (std::string_view* text : {&node->entry.key.row, &node->entry.key.qualifier, &node->entry.value}) {
    *text = {next, text->copy(next, text->size())};
    next += text->size();
  }
  return node;
}

void Memtable::Insert(const Entry& entry, bool keeps_one_version) {
  const Node* node = NewNode(entry);
  auto place = tree_.insert(tree_.end(), node);  // The hint spares a sorted load every search.
  if (*place != node) return;                    // It is being replayed.
  bytes_ += entry.Size();
  if (open_cursors_ > 0) return;
  for (++place; place != tree_.end() && Supersedes(entry, (*place)->entry, keeps_one_version);) {
    bytes_ -= (*place)->entry.Size();
    place = tree_.erase(place);
  }
}

std::unique_ptr<Cursor> Memtable::OpenCursor(std::string_view end) const {
  return std::make_unique<Reader>(*this, end);
}

std::vector<RowSample> Memtable::Sample(const KeyRange& range) const {
  std::vector<RowSample> samples;
  Reader reader(*this, range.end);
  for (reader.Seek({range.start}); reader.entry() != nullptr; reader.Next()) {
    const Entry& entry = *reader.entry();
    if (samples.empty() || samples.back().row != entry.key.row) samples.push_back({entry.key.row});
    samples.back().bytes += entry.Size();
  }
  return samples;
}

ByteCount Memtable::BytesWithin(const KeyRange& range) const {
  const auto inside = [&](const Node* node) { return range.Contains(node->entry.key.row); };
  return tree_.empty() || (inside(*tree_.begin()) && inside(*tree_.rbegin())) ? bytes_ : TotalBytes(Sample(range));
}

}  // namespace tabletop::storage
