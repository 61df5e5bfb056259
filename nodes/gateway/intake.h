#pragma once

#include <absl/container/flat_hash_map.h>

#include <chrono>
#include <memory>
#include <vector>

#include "nodes/gateway/connections.h"
#include "nodes/gateway/events.h"
#include "nodes/gateway/stream.h"

namespace tabletop::gateway {

// Bounds the memory of requests that are still arriving, by ending some of their calls, which are safe to try again.
// gRPC shows nothing of a request until all of it has come, so it charges each connection with all that the kernel has
// received on it since the oldest of them began. Only the port's thread may use it.
class Intake {
 public:
  using Clock = std::chrono::system_clock;

  // What a caller can send on each call before the gateway asks for its request.
  static constexpr ByteCount kWindow = 256 * kKiB;

  // The stream must have a connection.
  void Begin(const std::shared_ptr<Stream>& stream);
  // Its request has come, or never will.
  void End(const Stream& stream) { arrivals_.erase(&stream); }

  Clock::time_point next_check() const { return arrivals_.empty() ? Clock::time_point::max() : next_check_; }
  // Refuses streams until the rest are within the limits.
  std::vector<RequestsRefused> Check();

 private:
  struct Arrival {
    std::shared_ptr<Stream> stream;
    Clock::time_point since;
    ByteCount received_before = 0;  // By its connection.
  };

  // One connection's slow arrivals.
  struct Sender {
    std::vector<Arrival> arrivals;  // Oldest first.
    ByteCount received = 0;         // Since the oldest began.

    ByteCount Held() const { return arrivals.empty() ? 0 : received + arrivals.size() * kWindow; }
  };

  std::vector<Sender> FindSenders(Clock::time_point now) const;
  RequestsRefused Trim(Sender& sender, size_t keep);

  absl::flat_hash_map<const Stream*, Arrival> arrivals_;
  Clock::time_point next_check_;
};

}  // namespace tabletop::gateway
