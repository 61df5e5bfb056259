#include "engine/storage/section_cursor.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace tabletop::storage {

void SectionCursor::Seek(const Key& target) {
  const auto ends_before = [&](const Section::Extent& extent) { return extent.last < target; };
  if (ends_before(section_.extents_[block_])) GoToBlock(CountBlocks(ends_before));
  target_ = target;
  Advance();
}

void SectionCursor::Jump(std::string_view row) {
  GoToBlock(CountBlocks([&](const Section::Extent& extent) { return CompareBytes(extent.last.row, row) < 0; }));
  if (reader_) reader_->Rewind();
  target_ = Key{row};
  Advance();
}

void SectionCursor::JumpBefore(std::string_view row) {
  const size_t after =
      CountBlocks([&](const Section::Extent& extent) { return row.empty() || extent.first_row < row; });
  if (after == 0 || !Wants(after - 1)) return StandOn(nullptr);
  GoToBlock(after - 1);
  before_ = row;
  Advance();
}

void SectionCursor::GoToBlock(size_t block) {
  if (std::exchange(block_, block) != block) reader_.reset();
}

void SectionCursor::Advance() {
  for (;; GoToBlock(block_ + 1)) {
    if (!reader_ && !Wants(block_)) return StandOn(nullptr);
    if (!reader_ && !EnterBlock()) return Stall();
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

// False if block_ must be read first, or is damaged.
bool SectionCursor::EnterBlock() {
  std::shared_ptr<const Block> block = BlockInMemory();
  if (!block) block = BlockInWindow();
  if (block) reader_.emplace(std::move(block));
  return reader_.has_value();
}

std::shared_ptr<const Block> SectionCursor::BlockInMemory() {
  Cache& cache = section_.cache_;
  const auto counted = [&](std::shared_ptr<const Block> block, uint64_t& hits) {
    if (block && access_.use_cache) ++hits;
    return block;
  };
  if (!section_.resident_.empty()) return counted(section_.resident_[block_], cache.counters().in_memory_hits);
  if (!access_.use_cache) return nullptr;
  // The block cache goes first, because it takes no search.
  auto block = counted(cache.blocks().Find(section_.slots_[block_]), cache.counters().block_cache_hits);
  if (block || !BlockHasWholeRow()) return block;
  return counted(cache.rows().Find(section_.id_, rows().start), cache.counters().scan_cache_hits);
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
    cache.blocks().Insert(section_.slots_[block_], *block);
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
