#include "engine/storage/cache.h"

#include "engine/storage/block.h"

namespace tabletop::storage {

std::shared_ptr<const Block> RecentBlocks::Find(Slot& slot) {
  if (slot.block_) by_last_use_.PushBack(slot);
  return slot.block_;
}

void RecentBlocks::Insert(Slot& slot, std::shared_ptr<const Block> block) {
  Evict(slot);
  if (block->memory() > capacity_) return;
  used_ += block->memory();
  while (used_ > capacity_) Evict(static_cast<Slot&>(by_last_use_.front()));
  slot.block_ = std::move(block);
  by_last_use_.PushBack(slot);
}

void RecentBlocks::InsertPassing(Slot& slot, std::shared_ptr<const Block> block) {
  constexpr uint64_t kOneStaysIn = 8;
  const bool full = used_ + block->memory() > capacity_;
  Insert(slot, std::move(block));
  Link& oldest = by_last_use_.front();
  if (full && slot.block_ && &oldest != &slot && ++passing_ % kOneStaysIn != 0) oldest.PushBack(slot);  // Before it.
}

void RecentBlocks::Evict(Slot& slot) {
  if (!slot.block_) return;
  used_ -= slot.block_->memory();
  slot.block_.reset();
  slot.Unlink();
}

std::shared_ptr<const Block> RecentRows::Find(SectionId section, std::string_view row) {
  const auto found = index_.find({section, row});
  if (found == index_.end()) return nullptr;
  by_last_use_.splice(by_last_use_.end(), by_last_use_, found->second);
  return found->second->entries;
}

void RecentRows::Insert(SectionId section, std::string_view row, const Block& block) {
  if (capacity_ == 0 || index_.contains({section, row})) return;
  std::shared_ptr<const Block> entries = block.Extract(row);
  const ByteCount memory = 2 * sizeof(Item) + row.size() + entries->memory();  // Its place in the index, too.
  if (memory > capacity_) return;
  used_ += memory;
  while (used_ > capacity_) Evict(by_last_use_.begin());
  const auto item = by_last_use_.insert(by_last_use_.end(), {section, std::string(row), std::move(entries), memory});
  index_[{section, item->row}] = item;
}

void RecentRows::EvictSection(SectionId section) {
  for (auto next = index_.lower_bound({section, ""}); next != index_.end() && next->first.first == section;) {
    Evict((next++)->second);
  }
}

void RecentRows::Evict(std::list<Item>::iterator item) {
  used_ -= item->memory;
  index_.erase({item->section, item->row});
  by_last_use_.erase(item);
}

}  // namespace tabletop::storage
