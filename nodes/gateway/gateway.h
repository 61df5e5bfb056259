// The Cloud Bigtable v2 API over gRPC, as a translation onto the client library. A gateway keeps nothing but caches, so
// any number can serve one cluster.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "engine/rpc/endpoint.h"
#include "nodes/client/client.h"

namespace tabletop::gateway {

// PEM files. When they change, new connections get the new certificate within a few seconds.
struct TlsFiles {
  std::string certificate;
  std::string key;
};

struct Options {
  client::Config cluster;
  // Runs work on the Env's loop, in the order given, as host::Process::Post does. gRPC's threads call it.
  std::function<void(std::function<void()>)> post;
  // Lets a loop that has no sockets of its own run gRPC too, which then has no thread. While the port is open, this
  // holds a function to call between turns in place of sleeping. It returns once it has posted, or after about so long.
  std::function<void(Duration)>* poll = nullptr;

  std::string address = "127.0.0.1:8086";  // Or "unix:PATH". Port 0 takes any free one.
  std::optional<TlsFiles> tls;
  // The principal that a bearer token stands for. UNAVAILABLE means that it cannot tell just now, and any other error
  // that the token is not valid. It is called on the loop, at the start of every call. Without it no token is asked
  // for, and every caller is `cluster.principal`.
  std::function<absl::StatusOr<std::string>(std::string_view token)> authenticate;
  // If this is set, no token is asked for while it holds. It is called likewise.
  std::function<bool()> is_open;

  // Called on the loop, once, when the port is open.
  std::function<void(uint16_t port)> listening;
};

// Waits until the cluster can serve, opens the port, and answers calls until the Env is asked to stop. It then gives
// the calls in progress a moment to finish. It fails if the port is taken, or the TLS files cannot be used. Cancelling
// it closes the port and every connection.
Task<absl::Status> Serve(rpc::Endpoint& endpoint, Options options);

}  // namespace tabletop::gateway
