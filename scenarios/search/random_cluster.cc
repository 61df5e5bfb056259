#include "scenarios/search/random_cluster.h"

#include <algorithm>
#include <array>
#include <numeric>

namespace tabletop::search {
namespace {

constexpr int64_t kSmallestCluster = 5;  // With room for the usual seats.

// Most clusters are small. They cost less, and a fault in one is likelier to hit a machine that matters.
void RandomizeShape(spec::Cluster& cluster, Random& random, bool uneven) {
  const int64_t most = random.Pick(std::array{6, 6, 9, 9, 9, 12, 12, 24});
  do {
    cluster.pdus = random.Pick(std::array{1, 2, 3, 3, 3, 3, 4, 5});
    cluster.racks_per_pdu = random.Between(1, 3);
    cluster.machines_per_rack = random.Between(1, 5);
    cluster.racks.assign(uneven ? cluster.pdus : 0, {});
    for (std::vector<uint32_t>& sizes : cluster.racks) {
      sizes.resize(random.Between(1, cluster.racks_per_pdu));
      for (uint32_t& size : sizes) size = random.Between(1, cluster.machines_per_rack);
    }
  } while (cluster.machines() < kSmallestCluster || cluster.machines() > most);
}

// Slow hardware holds open the windows in which a fault does harm: between a write and its sync, or a request and its
// reply.
sim::Hardware RandomHardware(Random& random) {
  sim::Hardware hardware;
  const auto sometimes = [&]<typename T>(T& value, std::initializer_list<std::type_identity_t<T>> others) {
    if (random.Chance(1.0 / 3)) value = random.Pick(others);
  };
  sometimes(hardware.cluster_latency, {500us, 2ms});
  sometimes(hardware.outside_latency, {1ms, 5ms});
  sometimes(hardware.link_bandwidth, {12 * kMiB, 120 * kMiB});
  sometimes(hardware.disk_read_latency, {1ms, 4ms});
  sometimes(hardware.disk_sync_latency, {20us, 2ms, 8ms});
  sometimes(hardware.offload_bandwidth, {256 * kKiB, 8 * kMiB});
  sometimes(hardware.jitter, {0, 1, 3});
  sometimes(hardware.clock_error, {0.001, 0.01});
  sometimes(hardware.restart_delay, {1ms, 1s, 3s});
  sometimes(hardware.boot_time, {10ms, 4s});
  return hardware;
}

}  // namespace

spec::Cluster RandomCluster(Random& random, bool uneven) {
  spec::Cluster cluster;
  RandomizeShape(cluster, random, uneven && random.Chance(0.25));
  cluster.hardware = RandomHardware(random);
  cluster.spares = random.Pick(std::array{0, 0, 1, 3});
  return cluster;
}

void RandomizeSeats(spec::Cluster& cluster, Random& random) {
  const auto seat = [&](std::vector<sim::MachineIndex>& seats, std::initializer_list<uint32_t> counts) {
    if (!random.Chance(0.3) || !seats.empty()) return;
    const uint32_t count = random.Pick(counts);
    seats.resize(cluster.machines());
    std::iota(seats.begin(), seats.end(), 0);
    random.Shuffle(seats);
    seats.resize(std::min<size_t>(count, seats.size()));
    std::ranges::sort(seats);
  };
  seat(cluster.seats.lock, {3, 3, 4, 5});
  seat(cluster.seats.file_master, {3, 3, 4, 5});
  seat(cluster.seats.master, {1, 2, 3});
}

}  // namespace tabletop::search
