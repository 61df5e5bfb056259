#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <thread>
#include <vector>

namespace tabletop::gateway {

// Accepts TCP connections in gRPC's place, which would take any number, and stop for good if descriptors ever ran out.
class Listener {
 public:
  // It owns the socket, which does not block. `peer` is its numeric "host:port", with no brackets.
  using OnSocket = std::function<void(int socket, std::string peer)>;

  // Listens on each address of this machine that "host:port" names. Null if it can listen on none.
  static std::unique_ptr<Listener> Open(const std::string& address);
  ~Listener();

  uint16_t port() const { return port_; }
  // Calls `on_socket`, on threads of its own, until it is destroyed.
  void Start(const OnSocket& on_socket);

 private:
  uint16_t port_ = 0;
  std::vector<int> sockets_;
  std::vector<std::jthread> threads_;
};

}  // namespace tabletop::gateway
