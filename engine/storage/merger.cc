#include "engine/storage/merger.h"

#include <algorithm>
#include <utility>

#include "engine/runtime/scope.h"
#include "engine/storage/memtable.h"

namespace tabletop::storage {

Merger::Merger(const Layers& layers, const KeyRange& range, Access access, std::optional<uint64_t> row_hash) {
  // KeyRange::Intersect, without its copies.
  const auto start_of = [&](const KeyRange& layer) -> std::string_view { return std::max(layer.start, range.start); };
  const auto end_of = [&](const KeyRange& layer) -> std::string_view {
    return layer.end.empty() || range.EndsBefore(layer.end) ? range.end : layer.end;
  };
  for (const SstableRef& ref : layers.sstables) {
    if (row_hash && !ref.sstable->MayHold(*row_hash)) continue;
    Start(std::make_unique<SstableCursor>(ref, end_of(ref.range), access), start_of(ref.range));
  }
  for (const auto& memtable : layers.memtables) {
    Start(memtable->OpenCursor(end_of(layers.range)), start_of(layers.range));
  }
}

void Merger::Start(std::unique_ptr<Cursor> cursor, std::string_view row) {
  if (cursor->EndsBefore(row)) return;
  cursor->Seek({row});
  Place(*cursor);
  cursors_.push_back(std::move(cursor));
}

Cursor& Merger::TakeFirst() {
  Cursor& first = *ready_.back();
  ready_.pop_back();
  return first;
}

void Merger::Place(Cursor& cursor) {
  if (cursor.stalled()) stalled_.push_back(&cursor);
  if (cursor.entry() == nullptr) return;
  ready_.push_back(&cursor);
  for (size_t at = ready_.size() - 1; at > 0 && ready_[at - 1]->entry()->key < cursor.entry()->key; --at) {
    std::swap(ready_[at - 1], ready_[at]);
  }
}

void Merger::Next() {
  Cursor& first = TakeFirst();
  first.Next();
  Place(first);
}

void Merger::Seek(const Key& target) {
  while (!ready_.empty() && entry().key < target) {
    Cursor& first = TakeFirst();
    first.Seek(target);
    Place(first);
  }
}

Task<absl::Status> Merger::Load(Loop& loop) {
  while (!stalled_.empty()) {
    const Few<Cursor*> loading = std::exchange(stalled_, {});
    Few<absl::Status> statuses(loading.size());
    Scope scope(loop);
    for (size_t index = 0; index < loading.size(); ++index) scope.Spawn(Into(statuses[index], loading[index]->Load()));
    co_await scope.Join();
    for (Cursor* cursor : loading) Place(*cursor);
    for (const absl::Status& status : statuses) CO_RETURN_IF_ERROR(status);
  }
  co_return absl::OkStatus();
}

}  // namespace tabletop::storage
