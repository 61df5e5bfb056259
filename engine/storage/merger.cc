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

void Merger::Enlist(Cursor& cursor) {
  ready_.push_back(&cursor);
  Resettle();
}

void Merger::Resettle() {
  Cursor* moved = ready_.back();
  if (moved->entry() == nullptr) {
    if (moved->stalled()) stalled_.push_back(moved);
    return ready_.pop_back();
  }
  const auto stays_behind = [&](const Cursor* other) { return !Before(other->entry()->key, moved->entry()->key); };
  const auto last = ready_.end() - 1;
  if (last == ready_.begin() || stays_behind(last[-1])) return;
  for (auto place = std::partition_point(ready_.begin(), last - 1, stays_behind); place <= last; ++place) {
    std::swap(*place, moved);
  }
}

void Merger::Next() {
  ready_.back()->Next();
  Resettle();
}

void Merger::SeekLayer(const Key& target) {
  ready_.back()->Seek(target);
  Resettle();
}

void Merger::Seek(const Key& target) {
  do {
    SeekLayer(target);
  } while (!ready_.empty() && Before(entry().key, target));
}

void Merger::SeekVersion(const Key& target) {
  const uint64_t row_hash = HashRow(target.row);
  const auto must_walk = [&](const Cursor* cursor) {
    return Before(cursor->entry()->key, target) && cursor->MayTrim(row_hash);
  };
  if (std::ranges::any_of(ready_, must_walk)) return Next();
  Seek(target);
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
    for (size_t index = 1; index < loading.size(); ++index) scope.Spawn(Into(statuses[index], loading[index]->Load()));
    statuses[0] = co_await loading[0]->Load();
    if (scope.running() > 0) co_await scope.Join();
    for (Cursor* cursor : loading) Enlist(*cursor);
    for (const absl::Status& status : statuses) CO_RETURN_IF_ERROR(status);
  }
  co_return absl::OkStatus();
}

}  // namespace tabletop::storage
