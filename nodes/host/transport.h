// Messages over TCP. Whoever dials first says who it is: the magic "TTP1" (4 bytes) and the Address that it listens on
// (8). Then each message, either way, is its length (4) and its bytes. Numbers are little-endian.
//
// Nothing is sent twice: what a broken connection held is lost, and the next message dials again. Peers are believed
// about who they are, so the network must be one that you trust.
#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "engine/runtime/env.h"

namespace asio {
class io_context;
}

namespace tabletop::host {

// While this much is waiting for one peer, further messages to it are dropped.
inline constexpr ByteCount kMaxBacklog = 64 * kMiB;

struct MessageDropped {
  static constexpr std::string_view kName = "host.message-dropped";
  std::string peer;
  ByteCount size = 0;
  ByteCount queued = 0;
  TT_FIELDS(peer, size, queued);
};

struct ConnectionLost {
  static constexpr std::string_view kName = "host.connection-lost";
  std::string peer;
  std::string reason;
  TT_FIELDS(peer, reason);
};

class Transport {
 public:
  // `env` takes its events. `io` must not run once the transport is gone.
  static absl::StatusOr<std::unique_ptr<Transport>> Listen(asio::io_context& io, Env& env, Address address,
                                                           Env::Receiver receiver);
  virtual ~Transport() = default;

  virtual Address address() const = 0;
  // All that one turn of the loop sends to a peer leaves in one write.
  virtual void Send(Address to, std::string_view message) = 0;
};

}  // namespace tabletop::host
