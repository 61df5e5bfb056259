#pragma once

#include <asio/io_context.hpp>
#include <asio/ip/tcp.hpp>
#include <asio/steady_timer.hpp>
#include <functional>
#include <memory>
#include <vector>

#include "engine/runtime/env.h"
#include "nodes/host/limits.h"

namespace tabletop::host {

using Socket = asio::ip::tcp::socket;

asio::ip::tcp::endpoint EndpointOf(Address address);
// Sets an open socket up to send at once, and to fail after `silence` without a sign of its peer, busy or idle.
void Tune(Socket& socket, Duration silence);

// A listening socket. Each caller is a stranger until it is admitted, and the port closes the sockets of strangers who
// linger or are too many. So a flood costs a fixed amount, and leaves room for a caller who gets on with it.
class Port {
 public:
  // The socket is closed when the last copy of the pointer goes.
  using Handler = std::function<void(std::shared_ptr<Socket> socket, Address remote)>;

  // `env` takes its events. `io` must not run once the port is gone.
  static absl::StatusOr<std::unique_ptr<Port>> Open(asio::io_context& io, Env& env, Address address,
                                                    const Limits& limits, Handler handler);
  Port(asio::ip::tcp::acceptor acceptor, Env& env, const Limits& limits, Handler handler);

  Address address() const { return address_; }
  void Admit(const Socket& socket);

 private:
  struct Stranger {
    std::weak_ptr<Socket> socket;
    Address remote;
    Time deadline;
  };

  void Accept();
  void Receive(Socket socket);
  void MakeRoom();
  void WatchDeadlines();
  void Expel(std::vector<Stranger>::iterator stranger, std::string_view reason);

  asio::ip::tcp::acceptor acceptor_;
  Env& env_;
  Limits limits_;
  Handler handler_;
  Address address_;
  asio::ip::tcp::endpoint caller_;
  std::vector<Stranger> strangers_;  // Oldest first.
  asio::steady_timer pause_{acceptor_.get_executor()};
  asio::steady_timer alarm_{acceptor_.get_executor()};
};

}  // namespace tabletop::host
