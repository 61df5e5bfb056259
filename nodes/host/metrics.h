// What every process reports at /metrics:
//
//   tabletop_healthy                                    1 or 0, as /healthz answers 200 or 503
//   tabletop_events_total{event,level}                  every event, logged or not, such as "files.replica-corrupt"
//   tabletop_rpc_served_total{method,code}              requests answered; `code` is "OK", "UNAVAILABLE" and so on
//   tabletop_rpc_served_seconds{method}                 a histogram of the time that they took
//   tabletop_rpc_calls_total{method,code}               requests made; DEADLINE_EXCEEDED if no reply came
//   tabletop_rpc_call_seconds{method}                   a histogram of the time that they took
//   tabletop_connections                                open to and from peers
//   tabletop_network_buffered_bytes                     waiting to be sent, or received in part
//   tabletop_network_sent_bytes_total, tabletop_network_received_bytes_total
//   tabletop_disk_capacity_bytes, tabletop_disk_free_bytes    of its directory's file system, if it has one
//   tabletop_disk_errors_total{code}                    RESOURCE_EXHAUSTED for a full disk; UNAVAILABLE for I/O errors
//   tabletop_disk_sync_seconds                          a histogram
//   tabletop_certificate_expiry_timestamp_seconds       its own or its authority's, whichever is sooner; only with TLS
//   process_resident_memory_bytes, process_cpu_seconds_total, process_open_fds, process_max_fds,
//   process_start_time_seconds
//
// The host's own events are in events.h.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "engine/runtime/env.h"
#include "nodes/host/transport.h"

namespace tabletop::host {

// Only the loop's thread may use it.
class Metrics : public CallMeter {
 public:
  // What is measured at a scrape, rather than counted as it happens.
  struct Readings {
    bool healthy = false;
    Transport::Readings network;
    std::optional<Disk::Space> disk;
  };

  static std::unique_ptr<Metrics> Create();

  virtual void Count(const Event& event) = 0;
  virtual void NoteSync(Duration took) = 0;
  virtual void NoteDiskError(absl::StatusCode code) = 0;
  // In Prometheus's text format.
  virtual std::string Render(const Readings& readings) = 0;
};

}  // namespace tabletop::host
