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

CellCursor::CellCursor(const Snapshot& snapshot, FamilySet families, uint32_t max_versions, Order order)
    : snapshot_(snapshot),
      families_(std::move(families)),
      order_(order),
      sieve_(snapshot.layers(), {.max_versions = max_versions}) {}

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
    Pass();
  }
  return merger_->done() ? Found::kRowEnd : Found::kStall;
}

LiveCell CellCursor::cell() const {
  const Entry& entry = merger_->entry();
  return {sieve_.family(), sieve_.qualifier(), entry.key.timestamp, entry.value};
}

void CellCursor::Pass(const Place& wanted) {
  const FamilyId family = merger_->entry().key.family;
  // A later family's tombstones lie at its start, and must be seen.
  if (wanted.family > family) return merger_->Seek({row_, wanted.family});
  const Place after_column{family, sieve_.qualifier(), true};
  if (wanted < after_column && !sieve_.column_full()) return merger_->Next();
  const Place place = std::max(wanted, after_column);
  merger_->Seek({row_, family, place.qualifier, place.after ? -1 : kNewest});
}

void CellCursor::Rewind() {
  sieve_.Reset();
  merger_->Rewind(row_);
}

}  // namespace tabletop::storage
