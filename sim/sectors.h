#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "engine/runtime/disk.h"

namespace tabletop::sim {

using SectorIndex = uint64_t;

// How many sectors `bytes` take up.
constexpr SectorIndex SectorsIn(ByteCount bytes) { return (bytes + kSectorSize - 1) / kSectorSize; }

// An endless array of sectors, all zeros at first, each with one mark. A sector's trailing zeros take no memory, so a
// log of small padded batches costs about what its records do.
class Sectors {
 public:
  // Without its trailing zeros. Valid until the next change.
  std::string_view Get(SectorIndex sector) const;
  // `bytes` is at most a sector long, and is padded with zeros.
  void Set(SectorIndex sector, std::string_view bytes);
  // All sectors from here on are zeros.
  SectorIndex end() const { return blocks_.size() * kPerBlock; }
  // Frees the memory of unmarked zeros at the end.
  void Shrink();

  bool IsMarked(SectorIndex sector) const;
  void SetMark(SectorIndex sector, bool marked);
  std::vector<SectorIndex> Marked() const;

 private:
  static constexpr size_t kPerBlock = 32;

  struct Block {
    std::string packed;                            // The first `used` sectors, end to end.
    std::array<uint16_t, kPerBlock + 1> starts{};  // Where each of those starts in `packed`, and where the last ends.
    uint8_t used = 0;
    uint32_t marks = 0;
  };

  Block& BlockOf(SectorIndex sector);

  std::vector<Block> blocks_;
};

}  // namespace tabletop::sim
