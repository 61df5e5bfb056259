#include "sim/sectors.h"

#include <cstring>

namespace tabletop::sim {
namespace {

std::string_view WithoutTrailingZeros(std::string_view bytes) {
  constexpr std::array<char, 16> kZeros{};
  while (bytes.size() >= kZeros.size() &&
         std::memcmp(&bytes[bytes.size() - kZeros.size()], kZeros.data(), kZeros.size()) == 0) {
    bytes.remove_suffix(kZeros.size());
  }
  while (bytes.ends_with('\0')) bytes.remove_suffix(1);
  return bytes;
}

}  // namespace

Sectors::Block& Sectors::BlockOf(SectorIndex sector) {
  if (sector / kPerBlock >= blocks_.size()) blocks_.resize(sector / kPerBlock + 1);
  return blocks_[sector / kPerBlock];
}

std::string_view Sectors::Get(SectorIndex sector) const {
  if (sector / kPerBlock >= blocks_.size()) return {};
  const Block& block = blocks_[sector / kPerBlock];
  const size_t slot = sector % kPerBlock;
  if (slot >= block.used) return {};
  return {block.packed.data() + block.starts[slot], block.packed.data() + block.starts[slot + 1]};
}

void Sectors::Set(SectorIndex sector, std::string_view bytes) {
  bytes = WithoutTrailingZeros(bytes);
  const size_t old_size = Get(sector).size();
  if (bytes.empty() && old_size == 0) return;

  Block& block = BlockOf(sector);
  const auto slot = static_cast<uint8_t>(sector % kPerBlock);
  for (; block.used <= slot; ++block.used) block.starts[block.used + 1] = block.starts[block.used];
  block.packed.replace(block.starts[slot], old_size, bytes);
  for (size_t later = slot + 1; later <= block.used; ++later) block.starts[later] += bytes.size() - old_size;
  if (slot == kPerBlock - 1) block.packed.shrink_to_fit();
}

void Sectors::Shrink() {
  while (!blocks_.empty() && blocks_.back().packed.empty() && blocks_.back().marks == 0) blocks_.pop_back();
}

bool Sectors::IsMarked(SectorIndex sector) const {
  return sector / kPerBlock < blocks_.size() && (blocks_[sector / kPerBlock].marks >> sector % kPerBlock & 1) != 0;
}

void Sectors::SetMark(SectorIndex sector, bool marked) {
  if (IsMarked(sector) != marked) BlockOf(sector).marks ^= uint32_t{1} << sector % kPerBlock;
}

std::vector<SectorIndex> Sectors::Marked() const {
  std::vector<SectorIndex> marked;
  for (size_t block = 0; block < blocks_.size(); ++block) {
    if (blocks_[block].marks == 0) continue;
    for (SectorIndex sector = block * kPerBlock; sector < (block + 1) * kPerBlock; ++sector) {
      if (IsMarked(sector)) marked.push_back(sector);
    }
  }
  return marked;
}

}  // namespace tabletop::sim
