#include "sim/profiles.h"

#include <algorithm>

#include "engine/runtime/check.h"

namespace tabletop::sim {
namespace {

constexpr ByteCount kMB = 1'000'000;
constexpr ByteCount kGB = 1000 * kMB;
constexpr ByteCount kGigabit = kGB / 8;

struct Profile {
  std::string_view name;
  Hardware hardware;
};

constexpr Profile kProfiles[] = {
    {kPlainProfile, {}},
    // The GFS paper's test cluster: two Pentium IIIs, two 5,400 rpm disks and 100 Mbps, on switches joined at 1 Gbps.
    {"2003",
     {.loopback_latency = 30us,
      .rack_latency = 100us,
      .cluster_latency = 200us,
      .outside_latency = 200us,
      .link_bandwidth = kGigabit / 10,
      .uplink_bandwidth = kGigabit,
      .disks_per_machine = 2,
      .disk_capacity = 80 * kGB,
      .disk_bandwidth = 30 * kMB,
      .disk_seek_time = 14ms,
      .disk_write_cache = true,
      .cores = 2,
      .message_cpu_time = 50us,
      .message_bandwidth = 175 * kMB,
      .offload_bandwidth = 50 * kMB}},
    // The Bigtable paper's cell: four Opteron cores, two IDE disks and 1 Gbps, with 150 Gbps at the root for 45 racks.
    // A message's two costs are solved from the two benchmarks that used up one tablet server's cores, so they stand
    // for all the work of a request, and not only the network stack's.
    {"2006",
     {.loopback_latency = 20us,
      .rack_latency = 100us,
      .cluster_latency = 200us,
      .outside_latency = 200us,
      .link_bandwidth = kGigabit,
      .uplink_bandwidth = 150 * kGigabit / 45,
      .disks_per_machine = 2,
      .disk_capacity = 400 * kGB,
      .disk_bandwidth = 60 * kMB,
      .disk_seek_time = 12ms,
      .disk_write_cache = true,
      .cores = 4,
      .message_cpu_time = 162us,
      .message_bandwidth = 25 * kMB,
      .offload_bandwidth = 100 * kMB}},
    // A server with two NVMe drives and 25 Gbps, in a rack with 400 Gbps to the rest.
    {"today",
     {.loopback_latency = 5us,
      .rack_latency = 15us,
      .cluster_latency = 40us,
      .link_bandwidth = 25 * kGigabit,
      .uplink_bandwidth = 400 * kGigabit,
      .disks_per_machine = 2,
      .disk_capacity = 4000 * kGB,
      .disk_bandwidth = 3 * kGB,
      .disk_seek_time = 2us,
      .disk_sync_latency = 30us,
      .cores = 32,
      .message_cpu_time = 5us,
      .message_bandwidth = 2 * kGB}},
};

}  // namespace

std::vector<std::string_view> ProfileNames() {
  std::vector<std::string_view> names(std::size(kProfiles));
  std::ranges::transform(kProfiles, names.begin(), &Profile::name);
  return names;
}

Hardware ProfileNamed(std::string_view name) {
  const Profile* profile = std::ranges::find(kProfiles, name, &Profile::name);
  TT_CHECK(profile != std::end(kProfiles));
  return profile->hardware;
}

}  // namespace tabletop::sim
