#include "nodes/tablet/settings.h"

#include <array>

namespace tabletop::tablet {

std::vector<Setting> Settings::List() {
  return {{"memtable_size", Bounded{&memtable_size, 256, 4 * kGiB}},
          {"tablet_split_size", Bounded{&tablet_split_size, 1 * kKiB, 1024 * kGiB}},
          {"log_segment_size", Bounded{&log_segment_size, 256, 4 * kGiB}},
          {"log_stall_limit", Bounded{&log_stall_limit, 1s, 24h}},
          {"remembered_clients", Bounded{&remembered_clients, 1, 10'000'000}}};
}

void Settings::Randomize(Random& random) {
  memtable_size = random.Pick(std::array{2 * kKiB, 8 * kKiB, 32 * kKiB, 4 * kMiB});
  tablet_split_size = random.Pick(std::array{4 * kKiB, 16 * kKiB, 64 * kKiB, 128 * kMiB});
  log_segment_size = random.Pick(std::array{4 * kKiB, 32 * kKiB, 4 * kMiB});
  log_stall_limit = random.Pick(std::array{5s, 20s});
  remembered_clients = random.Pick(std::array{8, 10'000, 10'000, 10'000});
}

}  // namespace tabletop::tablet
