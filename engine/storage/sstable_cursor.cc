#include "engine/storage/sstable_cursor.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace tabletop::storage {

void SstableCursor::Seek(const Key& target) {
  const auto& extents = sstable_.extents_;
  if (!reader_ || extents[block_].last < target) {
    const auto before = [&](const Sstable::Extent& extent) { return extent.last < target; };
    block_ = std::partition_point(extents.begin() + block_, extents.end(), before) - extents.begin();
    reader_.reset();
  }
  target_ = target;
  Advance();
}

void SstableCursor::Advance() {
  for (;; ++block_, reader_.reset()) {
    if (!reader_ && !Wants(block_)) return StandOn(nullptr);
    if (!reader_ && !EnterBlock()) return Stall();
    if (target_ ? reader_->Seek(*target_) : reader_->Next()) break;
  }
  target_.reset();
  StandOn(&reader_->entry());
}

bool SstableCursor::Wants(size_t block) const {
  return block < sstable_.extents_.size() && !EndsBefore(sstable_.extents_[block].first_row);
}

// Takes block_ from the cache or the window. False if it is in neither, or is damaged.
bool SstableCursor::EnterBlock() {
  BlockCache::Slot& slot = sstable_.slots_[block_];
  std::shared_ptr<const Block> block = access_.use_cache ? sstable_.cache_.Find(slot) : nullptr;
  if (!block) {
    if (sstable_.extents_[block_].end > window_start_ + window_.size()) return false;
    auto parsed = sstable_.ParseBlock(block_, window_, window_start_);
    status_.Update(parsed.status());
    if (!parsed.ok()) return false;
    block = *std::move(parsed);
    if (access_.use_cache) sstable_.cache_.Insert(slot, block);
  }
  reader_.emplace(std::move(block));
  return true;
}

Task<absl::Status> SstableCursor::FillWindow() {
  const auto& extents = sstable_.extents_;
  const ByteCount start = extents[block_].start;
  size_t last = block_;
  while (Wants(last + 1) && extents[last + 1].end - start <= access_.readahead) ++last;
  CO_ASSIGN_OR_RETURN(window_, co_await sstable_.Read(start, extents[last].end));
  window_start_ = start;
  access_.readahead = std::min(4 * window_.size(), Access::kMaxReadahead);
  co_return absl::OkStatus();
}

Task<absl::Status> SstableCursor::Load() {
  if (status_.ok()) status_ = co_await FillWindow();
  if (!status_.ok()) co_return absl::Status(status_.code(), fmt::format("{}: {}", name_, MessageOf(status_)));
  Advance();
  co_return absl::OkStatus();
}

}  // namespace tabletop::storage
