#include "engine/paxos/settings.h"

#include <array>

namespace tabletop::paxos {

std::vector<Setting> Settings::List() {
  return {{"paxos_lease", Bounded{&lease, 100ms, 1min}},
          {"paxos_disk_timeout", Bounded{&disk_timeout, 100ms, 10min}},
          {"paxos_log_size", Bounded{&log_size, 256, kGiB}},
          {"paxos_batch_size", Bounded{&batch_size, 64, 4 * kMiB}},
          {"paxos_refresh_interval", Bounded{&refresh_interval, 1s, 30 * 24h}},
          {"paxos_replace_after", Bounded{&replace_after, 1s, 30 * 24h}}};
}

void Settings::Randomize(Random& random) {
  lease = random.Pick(std::array<Duration, 4>{600ms, lease, 1200ms, 2s});
  disk_timeout = random.Pick(std::array<Duration, 3>{1s, disk_timeout, 5s});
  log_size = random.Pick(std::array{2 * kKiB, 16 * kKiB, 128 * kKiB, log_size});
  batch_size = random.Pick(std::array<ByteCount, 3>{512, 4 * kKiB, batch_size});
  refresh_interval = random.Pick(std::array<Duration, 3>{10s, 1min, refresh_interval});
  replace_after = random.Pick(std::array<Duration, 3>{2s, 8s, replace_after});
}

}  // namespace tabletop::paxos
