#include "engine/storage/settings.h"

#include <array>

#include "engine/model/limits.h"

namespace tabletop::storage {

std::vector<Setting> Settings::List() {
  return {{"block_size", Bounded{&block_size, 1, kMaxBlockSize}},
          {"block_cache_size", Bounded{&block_cache_size, 0, 1024 * kGiB}},
          {"scan_cache_size", Bounded{&scan_cache_size, 0, 1024 * kGiB}},
          {"compression_level", Bounded{&compression_level, -7, 19}},
          {"compaction_min_files", Bounded{&compaction_min_files, 2, 100}},
          {"compaction_growth", Bounded{&compaction_growth, 1, 100}},
          {"compaction_max_files", Bounded{&compaction_max_files, 1, 100}}};
}

void Settings::Randomize(Random& random) {
  block_size = random.Pick(std::array<ByteCount, 5>{64, 512, 2 * kKiB, 8 * kKiB, 64 * kKiB});
  block_cache_size = random.Pick(std::array<ByteCount, 5>{0, 16 * kKiB, 256 * kKiB, 8 * kMiB, 64 * kMiB});
  scan_cache_size = random.Pick(std::array<ByteCount, 3>{0, 4 * kKiB, 16 * kMiB});
  compression_level = random.Pick(std::array{0, 0, -5, 1, 3});
  compaction_min_files = random.Between(2, 5);
  compaction_growth = random.Pick(std::array{1.0, 1.5, 2.5, 4.0});
  compaction_max_files = random.Pick(std::array{2, 3, 5, 10, 16});
}

}  // namespace tabletop::storage
