#include "engine/storage/cell_cursor.h"

#include <algorithm>
#include <utility>

#include "engine/runtime/seam.h"

namespace tabletop::storage {
namespace {

constexpr ByteCount kWorkPerEntry = 128;
constexpr ByteCount kScanReadahead = 16 * kKiB;

bool IsOneRow(const KeyRange& range) {
  return range.end.size() == range.start.size() + 1 && range.end.back() == '\0' && range.end.starts_with(range.start);
}

}  // namespace

CellCursor::CellCursor(const Snapshot& snapshot, FamilySet families, Sieve::Options sifting, Order order)
    : snapshot_(snapshot), families_(std::move(families)), order_(order), sieve_(snapshot.layers(), sifting) {}

void CellCursor::Open(const KeyRange& range) {
  Merger::Options options{.access = {.one_row = IsOneRow(range)}, .visible = snapshot_.visible()};
  if (!options.access.one_row) {
    options.order = order_;
    options.access.readahead = Nudged<"storage.scan-starts-with-one-block">() ? 0 : kScanReadahead;
  }
  work_ += kWorkPerEntry;
  merger_.emplace(snapshot_.layers(), range, families_, options);
}

void CellCursor::StartRow(bool may_rewind) {
  row_ = merger_->entry().key.row;
  if (may_rewind) merger_->MarkRow();
}

CellCursor::Found CellCursor::Find(ByteCount work_limit) {
  while (merger_->ready()) {
    const Entry& entry = merger_->entry();
    if (CompareBytes(entry.key.row, row_) != 0) return Found::kRowEnd;
    if (work_ >= work_limit) return Found::kWorkLimit;
    work_ += kWorkPerEntry + entry.Size();
    ++entries_;
    if (merger_->SkipUnwanted()) continue;
    if (sieve_.Keeps(entry) && entry.key.kind == Kind::kCell) return Found::kCell;
    PassDead();
  }
  return merger_->done() ? Found::kRowEnd : Found::kStall;
}

LiveCell CellCursor::cell() const {
  const Entry& entry = merger_->entry();
  return {sieve_.family(), sieve_.qualifier(), entry.key.timestamp, entry.value};
}

void CellCursor::Pass(const Place& wanted) {
  const Key& key = merger_->entry().key;
  const Place here{key.family, sieve_.qualifier(), key.timestamp};
  const auto seek_in = [&](std::string_view qualifier, Timestamp timestamp) {
    merger_->Seek({row_, here.family, qualifier, timestamp});
  };
  if (wanted <= here) return sieve_.column_full() ? seek_in(here.qualifier, kPastOldest) : merger_->Next();
  // A later family's or column's tombstones lie at its start, and must be seen.
  if (wanted.family != here.family) return merger_->Seek({row_, wanted.family});
  if (wanted.timestamp == kPastOldest) return seek_in(wanted.qualifier, kPastOldest);
  if (wanted.qualifier != here.qualifier) return seek_in(wanted.qualifier, kNewest);
  if (sieve_.column_full()) return seek_in(here.qualifier, kPastOldest);
  if (sieve_.counts_versions()) return merger_->Next();
  merger_->SeekVersion({row_, here.family, here.qualifier, wanted.timestamp});
}

// A layer that is wholly older than a tombstone has nothing left of what that spans.
void CellCursor::PassDead() {
  const Stamp layer = merger_->layer_stamp();
  const FamilyId family = merger_->entry().key.family;
  if (layer < sieve_.row_deleted()) return merger_->SeekLayer({row_, kPastFamilies});
  if (layer < sieve_.family_deleted()) return merger_->SeekLayer({row_, family.Next()});
  if (layer < sieve_.column_deleted()) return merger_->SeekLayer({row_, family, sieve_.qualifier(), kPastOldest});
  Pass();
}

void CellCursor::Rewind() {
  sieve_.Reset();
  merger_->Rewind(row_);
}

}  // namespace tabletop::storage
