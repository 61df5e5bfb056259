#include "engine/storage/block_cache.h"

#include <utility>

#include "engine/storage/block.h"

namespace tabletop::storage {

std::shared_ptr<const Block> BlockCache::Find(Slot& slot) {
  if (slot.block_) by_last_use_.PushBack(slot);
  return slot.block_;
}

void BlockCache::Insert(Slot& slot, std::shared_ptr<const Block> block) {
  Evict(slot);
  if (block->memory() > capacity_) return;
  used_ += block->memory();
  while (used_ > capacity_) Evict(static_cast<Slot&>(by_last_use_.front()));
  slot.block_ = std::move(block);
  by_last_use_.PushBack(slot);
}

void BlockCache::Evict(Slot& slot) {
  if (!slot.block_) return;
  used_ -= slot.block_->memory();
  slot.block_.reset();
  slot.Unlink();
}

}  // namespace tabletop::storage
