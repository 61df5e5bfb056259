#include "nodes/files/client/settings.h"

#include <array>

#include "nodes/files/client/types.h"

namespace tabletop::files {

std::vector<Setting> Settings::List() {
  return {{"placement", Choice{&placement, {"pdus", "two-racks"}}},
          {"chunk_size", Bounded{&chunk_size, kKiB, kMaxChunkSize}},
          {"chunk_timeout", Bounded{&chunk_timeout, 10ms, 10s}},
          {"file_patience", Bounded{&patience, 1s, 10min}},
          {"trash_period", Bounded{&trash_period, 1s, 365 * 24h}},
          {"primary_lease", Bounded{&primary_lease, 1s, 1h}},
          {"chunkserver_heartbeat", Bounded{&heartbeat, 100ms, 10min}},
          {"chunkserver_timeout", Bounded{&chunkserver_timeout, 500ms, 24h}},
          {"chunkserver_expiry", Bounded{&chunkserver_expiry, 1s, 365 * 24h}},
          {"repair_delay", Bounded{&repair_delay, 0s, 24h}},
          {"repair_streams", Bounded{&repair_streams, 1, 10'000}},
          {"repair_rate", Bounded{&repair_rate, 64 * kKiB, 16 * kGiB}},
          {"balance_tolerance", Bounded{&balance_tolerance, 0.01, 1000}},
          {"disk_reserve", Bounded{&disk_reserve, 0, 1024 * kGiB}},
          {"scrub_interval", Bounded{&scrub_interval, 1s, 365 * 24h}},
          {"scrub_rate", Bounded{&scrub_rate, 64 * kKiB, 16 * kGiB}},
          {"chunkserver_drain_timeout", Bounded{&drain_timeout, 0s, 24h}}};
}

// The placement is left alone: it decides what the cluster promises, and not only how it gets there.
void Settings::Randomize(Random& random) {
  chunk_size = random.Pick(std::array{8 * kKiB, 64 * kKiB, kMiB, chunk_size});
  chunk_timeout = random.Pick(std::array<Duration, 3>{30ms, chunk_timeout, 250ms});
  patience = random.Pick(std::array<Duration, 3>{3s, patience, 10s});
  heartbeat = random.Pick(std::array<Duration, 3>{1s, 2s, heartbeat});
  chunkserver_timeout = random.Pick(std::array<Duration, 3>{2s, 5s, chunkserver_timeout});
  repair_delay = random.Pick(std::array<Duration, 3>{0s, 3s, 8s});
  repair_streams = random.Pick(std::array<int64_t, 3>{2, repair_streams, 64});
  repair_rate = random.Pick(std::array{2 * kMiB, repair_rate});
  scrub_interval = random.Pick(std::array<Duration, 2>{8s, 20s});
  drain_timeout = random.Pick(std::array<Duration, 2>{2s, drain_timeout});
  trash_period = random.Pick(std::array<Duration, 3>{3s, 20s, trash_period});
  primary_lease = random.Pick(std::array<Duration, 3>{1s, 5s, primary_lease});
  chunkserver_expiry = random.Pick(std::array<Duration, 2>{8s, chunkserver_expiry});
  balance_tolerance = random.Pick(std::array{balance_tolerance, 1.0});
}

}  // namespace tabletop::files
