#include "engine/storage/merger.h"

#include <algorithm>
#include <utility>

#include "engine/runtime/scope.h"
#include "engine/storage/bloom_filter.h"
#include "engine/storage/memtable.h"
#include "engine/storage/reversed_cursor.h"

namespace tabletop::storage {

Merger::Merger(const Layers& layers, const KeyRange& range, const FamilySet& families, const Options& options)
    : families_(families), order_(options.order) {
  // KeyRange::Intersect, without its copies.
  const auto rows_of = [&](const KeyRange& layer) -> RowSpan {
    return {std::max(layer.start, range.start),
            layer.end.empty() || range.EndsBefore(layer.end) ? range.end : layer.end};
  };
  const bool one_row = options.access.one_row;
  const uint64_t row_hash = one_row ? HashRow(range.start) : 0;
  for (const SstableRef& ref : layers.sstables) {
    for (const auto& section : ref.sstable->sections()) {
      if (std::ranges::none_of(section->families(), [&](FamilyId family) { return Wants(family); })) continue;
      if (one_row && !section->MayHold(row_hash)) continue;
      Start(std::make_unique<SectionCursor>(*section, ref.name, rows_of(ref.range), options.access));
    }
  }
  for (const auto& memtable : layers.memtables) {
    if (memtable->memory() == 0) continue;
    const uint64_t visible = memtable == layers.memtables.back() ? options.visible : UINT64_MAX;
    Start(memtable->OpenCursor(rows_of(layers.range), visible));
  }
}

void Merger::Start(std::unique_ptr<LayerCursor> layer) {
  if (layer->rows().EndsBefore(layer->rows().start)) return;
  if (order_ == Order::kDescending) {
    cursors_.push_back(std::make_unique<ReversedCursor>(std::move(layer)));
  } else {
    layer->Jump(layer->rows().start);
    cursors_.push_back(std::move(layer));
  }
  Enlist(*cursors_.back());
}

Cursor& Merger::TakeFirst() {
  Cursor& first = *ready_.back();
  ready_.pop_back();
  return first;
}

void Merger::Enlist(Cursor& cursor) {
  if (cursor.stalled()) stalled_.push_back(&cursor);
  if (cursor.entry() == nullptr) return;
  ready_.push_back(&cursor);
  for (size_t at = ready_.size() - 1; at > 0 && Before(ready_[at - 1]->entry()->key, cursor.entry()->key); --at) {
    std::swap(ready_[at - 1], ready_[at]);
  }
}

void Merger::Next() {
  Cursor& first = TakeFirst();
  first.Next();
  Enlist(first);
}

void Merger::Seek(const Key& target) {
  while (!ready_.empty() && Before(entry().key, target)) {
    Cursor& first = TakeFirst();
    first.Seek(target);
    Enlist(first);
  }
}

bool Merger::SkipUnwanted() {
  const Key& key = entry().key;
  if (Wants(key.family)) return false;
  skipping_in_ = key.row;
  Seek({skipping_in_, families_.From(key.family)});
  return true;
}

void Merger::MarkRow() {
  const auto elsewhere = [&](const Cursor* cursor) { return cursor->entry()->key.row != entry().key.row; };
  marked_.assign(ready_.rbegin(), std::find_if(ready_.rbegin(), ready_.rend(), elsewhere));
}

void Merger::Rewind(std::string_view row) {
  for (Cursor* cursor : marked_) {
    ready_.erase(std::remove(ready_.begin(), ready_.end(), cursor), ready_.end());
    cursor->Jump(row);
    Enlist(*cursor);
  }
}

ByteCount Merger::buffered_bytes() const {
  ByteCount bytes = 0;
  for (const auto& cursor : cursors_) bytes += cursor->buffered_bytes();
  return bytes;
}

Task<absl::Status> Merger::Load(Loop& loop) {
  while (!stalled_.empty()) {
    const Few<Cursor*> loading = std::exchange(stalled_, {});
    Few<absl::Status> statuses(loading.size());
    Scope scope(loop);
    for (size_t index = 0; index < loading.size(); ++index) scope.Spawn(Into(statuses[index], loading[index]->Load()));
    co_await scope.Join();
    for (Cursor* cursor : loading) Enlist(*cursor);
    for (const absl::Status& status : statuses) CO_RETURN_IF_ERROR(status);
  }
  co_return absl::OkStatus();
}

}  // namespace tabletop::storage
