// Messages between processes, over TCP (wire.h), with mutual TLS beyond loopback. Nothing is sent twice: what a broken
// connection held is lost, and the next message dials again. A peer that has been let in is believed about its address.
#pragma once

#include <memory>
#include <optional>
#include <string_view>

#include "nodes/host/process.h"

namespace asio {
class io_context;
}

namespace tabletop::host {

class Transport {
 public:
  struct Readings {
    size_t connections = 0;
    ByteCount buffered = 0;
    ByteCount sent = 0;
    ByteCount received = 0;
    std::optional<WallTime> certificate_expiry;
  };

  // `env` takes its events. `io` must not run once the transport is gone.
  static absl::StatusOr<std::unique_ptr<Transport>> Open(asio::io_context& io, Env& env, const Options& options,
                                                         Env::Receiver receiver);
  virtual ~Transport() = default;

  virtual Address address() const = 0;
  // All that one turn of the loop sends to a peer leaves in one write.
  virtual void Send(Address to, std::string_view message) = 0;

  virtual Readings Measure() const = 0;
  // An error if peers would turn its certificate away.
  virtual absl::Status Health() const = 0;
};

}  // namespace tabletop::host
