#include "engine/script/heap.h"

#include <utility>

#include "engine/runtime/units.h"

namespace tabletop::script {

void* Heap::Allocate(size_t size) {
  constexpr size_t kBlockSize = 64 * kKiB;
  constexpr size_t kAlignment = alignof(std::max_align_t);
  size = (size + kAlignment - 1) / kAlignment * kAlignment;
  if (blocks_.empty() || blocks_.back().size - blocks_.back().used < size) {
    const size_t block_size = size + kBlockSize;
    blocks_.push_back({std::make_unique_for_overwrite<char[]>(block_size), block_size});
  }
  Block& block = blocks_.back();
  return &block.bytes[std::exchange(block.used, block.used + size)];
}

void Heap::Save() {
  image_.clear();
  for (Block& block : blocks_) {
    block.saved = block.used;
    image_.append(block.bytes.get(), block.saved);
  }
}

void Heap::Restore() {
  std::erase_if(blocks_, [](const Block& block) { return block.saved == 0; });
  for (size_t offset = 0; Block & block : blocks_) {
    block.used = block.saved;
    offset += image_.copy(block.bytes.get(), block.saved, offset);
  }
}

}  // namespace tabletop::script
