#include "sim/hardware.h"

namespace tabletop::sim {

// No latency may be zero, or a loop of calls could run for ever at one instant.
std::vector<Setting> Hardware::List() {
  constexpr ByteCount kFastest = 1024 * kGiB;
  return {{"loopback_latency", Bounded{&loopback_latency, 1us, 1s}},
          {"rack_latency", Bounded{&rack_latency, 1us, 1s}},
          {"cluster_latency", Bounded{&cluster_latency, 1us, 1s}},
          {"outside_latency", Bounded{&outside_latency, 1us, 1s}},
          {"link_bandwidth", Bounded{&link_bandwidth, 64 * kKiB, kFastest}},
          {"uplink_bandwidth", Bounded{&uplink_bandwidth, 0, kFastest}},
          {"disks_per_machine", Bounded{&disks_per_machine, 1, 64}},
          {"disk_capacity", Bounded{&disk_capacity, 64 * kKiB, kMiB * kGiB}},
          {"disk_bandwidth", Bounded{&disk_bandwidth, 64 * kKiB, kFastest}},
          {"disk_seek_time", Bounded{&disk_seek_time, 0s, 1s}},
          {"disk_read_latency", Bounded{&disk_read_latency, 1us, 1s}},
          {"disk_sync_latency", Bounded{&disk_sync_latency, 1us, 1s}},
          {"page_cache_latency", Bounded{&page_cache_latency, 1us, 1s}},
          {"page_cache_hits", Bounded{&page_cache_hits, 0, 1}},
          {"disk_write_cache", &disk_write_cache},
          {"cores", Bounded{&cores, 0, 256}},
          {"message_cpu_time", Bounded{&message_cpu_time, 0s, 1s}},
          {"message_bandwidth", Bounded{&message_bandwidth, 64 * kKiB, kFastest}},
          {"offload_bandwidth", Bounded{&offload_bandwidth, 64 * kKiB, kFastest}},
          {"jitter", Bounded{&jitter, 0, 100}},
          {"clock_error", Bounded{&clock_error, 0, 0.01}},
          {"restart_delay", Bounded{&restart_delay, 1ms, 1h}},
          {"boot_time", Bounded{&boot_time, 1ms, 1h}}};
}

}  // namespace tabletop::sim
