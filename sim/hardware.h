#pragma once

#include <cstdint>
#include <vector>

#include "engine/runtime/random.h"
#include "engine/runtime/setting.h"
#include "engine/runtime/units.h"

namespace tabletop::sim {

// How fast and how big every machine is. Bandwidths are bytes a second; latencies are one way.
struct Hardware {
  Duration loopback_latency = 10us;
  Duration rack_latency = 50us;
  Duration cluster_latency = 100us;
  Duration outside_latency = 150us;
  ByteCount link_bandwidth = 1200 * kMiB;
  ByteCount uplink_bandwidth = 0;  // From each rack's switch to the rest. Zero is no limit.

  int64_t disks_per_machine = 1;  // Striped into one volume.
  ByteCount disk_capacity = 1024 * kGiB;
  ByteCount disk_bandwidth = 500 * kMiB;
  Duration disk_seek_time = 10us;  // Each read or sync occupies the disk for this long, besides its bytes.
  Duration disk_read_latency = 80us;
  Duration disk_sync_latency = 150us;
  Duration page_cache_latency = 5us;
  double page_cache_hits = 0;     // The share of reads that need no disk.
  bool disk_write_cache = false;  // Syncs need no seek.

  int64_t cores = 0;  // With none, messages cost no CPU time, and offloaded work never queues.
  // A message takes a core at each end for this long, besides its bytes.
  Duration message_cpu_time = 5us;
  ByteCount message_bandwidth = 2 * kGiB;
  ByteCount offload_bandwidth = 300 * kMiB;
  double jitter = 0.4;        // Each latency and delay is longer by a random share, up to this.
  double clock_error = 5e-5;  // Each healthy clock runs fast or slow by up to this share.
  Duration restart_delay = 100ms;
  Duration boot_time = 1s;

  std::vector<Setting> List();

  Duration Jittered(Duration delay, Random& random) const { return Scale(delay, 1 + jitter * random.Fraction()); }
};

// How long `bytes` take at `bandwidth`.
constexpr Duration TransferTime(ByteCount bytes, ByteCount bandwidth) {
  return Scale(1s, static_cast<double>(bytes) / static_cast<double>(bandwidth));
}

}  // namespace tabletop::sim
