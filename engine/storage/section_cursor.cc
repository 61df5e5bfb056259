#include "engine/storage/section_cursor.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "engine/storage/bloom_filter.h"

namespace tabletop::storage {
namespace {

constexpr ByteCount kLookAhead = 8 * kKiB;

std::shared_ptr<const Block> Counted(std::shared_ptr<const Block> block, uint64_t& hits) {
  if (block) ++hits;
  return block;
}

}  // namespace

void SectionCursor::Next() {
  if (reader_->Next()) return StandWithin(&reader_->entry());
  Advance();
}

void SectionCursor::Seek(const Key& target) {
  // Most seeks go no further than the next entry, and most of the rest no further than the next block.
  if (reader_->Next() && reader_->entry().key >= target) return StandWithin(&reader_->entry());
  const auto& extents = section_.extents_;
  const auto ends_before = [&](const Section::Extent& extent) { return extent.last < target; };
  auto block = extents.begin() + block_;
  if (ends_before(*block)) {
    ++block;
    if (block != extents.end() && ends_before(*block)) block = std::partition_point(block, extents.end(), ends_before);
  }
  GoToBlock(block - extents.begin());
  target_ = target;
  Advance();
}

void SectionCursor::Jump(std::string_view row) {
  GoToBlock(section_.BlocksBefore(row));
  if (reader_) reader_->Rewind();
  // It takes longer to learn whether a block is wanted than to enter one that is at hand.
  if (!reader_ && block_ < section_.extents_.size()) Enter(BlockInMemory());
  target_ = Key{row};
  Advance();
}

void SectionCursor::JumpBefore(std::string_view row) {
  const auto& extents = section_.extents_;
  size_t after = row.empty() ? extents.size() : section_.BlocksBefore(row);
  if (after < extents.size() && CompareBytes(extents[after].first_row, row) < 0) ++after;
  if (after == 0 || !Wants(after - 1)) return StandOn(nullptr);
  GoToBlock(after - 1);
  before_ = row;
  Advance();
}

bool SectionCursor::MayTrim(uint64_t row_hash) const {
  const std::optional<std::string>& filter = section_.index_.trimmed_rows;
  return !filter || FilterMayHold(*filter, row_hash);
}

void SectionCursor::GoToBlock(size_t block) {
  if (std::exchange(block_, block) != block) reader_.reset();
}

void SectionCursor::Advance() {
  for (;; GoToBlock(block_ + 1)) {
    if (!reader_) {
      if (!Wants(block_)) return StandOn(nullptr);
      if (!Enter(BlockInMemory()) && !Enter(RowInCache()) && !Enter(BlockInWindow())) return Stall();
      if (!access_.one_row) reader_->LookAhead(kLookAhead);
      if (target_ && CompareBytes(target_->row, section_.extents_[block_].first_row) < 0) target_.reset();
    }
    if (before_ ? reader_->JumpBefore(*before_) : target_ ? reader_->Seek(*target_) : reader_->Next()) break;
  }
  target_.reset();
  before_.reset();
  StandWithin(&reader_->entry());
}

bool SectionCursor::Wants(size_t block) const {
  const auto& extents = section_.extents_;
  return block < extents.size() && !rows().EndsBefore(extents[block].first_row) &&
         CompareBytes(extents[block].last.row, rows().start) >= 0;
}

bool SectionCursor::BlockHasWholeRow() const {
  return access_.one_row && (block_ == 0 || !Wants(block_ - 1)) && !Wants(block_ + 1);
}

bool SectionCursor::Enter(std::shared_ptr<const Block> block) {
  if (block) reader_.emplace(std::move(block));
  return reader_.has_value();
}

std::shared_ptr<const Block> SectionCursor::BlockInMemory() {
  const auto& resident = section_.resident_;
  if (!access_.use_cache) return resident.empty() ? nullptr : resident[block_];
  Cache& cache = section_.cache_;
  if (!resident.empty()) return Counted(resident[block_], cache.counters().in_memory_hits);
  return Counted(cache.blocks().Find(section_.slots_[block_]), cache.counters().block_cache_hits);
}

std::shared_ptr<const Block> SectionCursor::RowInCache() {
  if (!access_.use_cache || !BlockHasWholeRow()) return nullptr;
  Cache& cache = section_.cache_;
  return Counted(cache.rows().Find(section_.id_, rows().start), cache.counters().scan_cache_hits);
}

std::shared_ptr<const Block> SectionCursor::BlockInWindow() {
  const Section::Extent& extent = section_.extents_[block_];
  if (!window_.Holds(extent.start, extent.end)) return nullptr;
  absl::StatusOr<std::shared_ptr<const Block>> block = section_.ParseBlock(block_, window_);
  status_.Update(block.status());
  if (!block.ok()) return nullptr;
  if (access_.use_cache) {
    Cache& cache = section_.cache_;
    ++cache.counters().block_reads;
    if (access_.readahead < Access::kMaxReadahead) {
      cache.blocks().Insert(section_.slots_[block_], *block);
    } else {
      cache.blocks().InsertPassing(section_.slots_[block_], *block);
    }
    if (BlockHasWholeRow()) cache.rows().Insert(section_.id_, rows().start, **block);
  }
  return *std::move(block);
}

// Reads block_, and those that come next in the direction of travel.
Task<absl::Status> SectionCursor::FillWindow() {
  const auto& extents = section_.extents_;
  const auto fits = [&](size_t from, size_t to) { return extents[to].end - extents[from].start <= access_.readahead; };
  size_t first = block_;
  size_t last = block_;
  if (before_) {
    while (first > 0 && Wants(first - 1) && fits(first - 1, last)) --first;
  } else {
    while (Wants(last + 1) && fits(first, last + 1)) ++last;
  }
  CO_ASSIGN_OR_RETURN(window_, co_await Window::Read(section_.source_, extents[first].start, extents[last].end,
                                                     section_.cache_.counters()));
  access_.readahead = std::clamp<ByteCount>(4 * window_.bytes.size(), access_.readahead, Access::kMaxReadahead);
  co_return absl::OkStatus();
}

Task<absl::Status> SectionCursor::Load() {
  if (status_.ok()) status_ = co_await FillWindow();
  if (!status_.ok()) {
    // A file's own code, such as NOT_FOUND, must not pass for a verdict on the request.
    const absl::StatusCode code = absl::IsDataLoss(status_) ? status_.code() : absl::StatusCode::kUnavailable;
    co_return absl::Status(code, fmt::format("{}: {}", file_, MessageOf(status_)));
  }
  Advance();
  co_return absl::OkStatus();
}

}  // namespace tabletop::storage
