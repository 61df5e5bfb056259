#include "nodes/host/port.h"

#include <absl/container/flat_hash_map.h>
#include <fcntl.h>
#include <fmt/core.h>
#include <netinet/tcp.h>

#include <algorithm>

#include "nodes/host/events.h"
#include "nodes/host/names.h"

namespace tabletop::host {
namespace {

constexpr Duration kAcceptPause = 100ms;

Address AddressOf(const asio::ip::tcp::endpoint& endpoint) {
  return MakeAddress(endpoint.address().to_v4().to_uint(), endpoint.port());
}

}  // namespace

asio::ip::tcp::endpoint EndpointOf(Address address) { return {asio::ip::address_v4(HostOf(address)), PortOf(address)}; }

// A socket that refuses these works without them, or fails at its first use.
void Tune(Socket& socket, Duration silence) {
  const auto set = [&](int level, int option, int value) {
    setsockopt(socket.native_handle(), level, option, &value, sizeof value);
  };
  fcntl(socket.native_handle(), F_SETFD, FD_CLOEXEC);
  set(SOL_SOCKET, SO_REUSEADDR, 1);  // Lest the port that it happens to call from keep a server from restarting.
  set(IPPROTO_TCP, TCP_NODELAY, 1);
  set(IPPROTO_TCP, TCP_USER_TIMEOUT, silence / 1ms);
  set(SOL_SOCKET, SO_KEEPALIVE, 1);
  set(IPPROTO_TCP, TCP_KEEPIDLE, std::max<int>(1, silence / 2s));
  set(IPPROTO_TCP, TCP_KEEPINTVL, 1);
}

absl::StatusOr<std::unique_ptr<Port>> Port::Open(asio::io_context& io, Env& env, Address address, const Limits& limits,
                                                 Handler handler) {
  try {
    return std::make_unique<Port>(asio::ip::tcp::acceptor(io, EndpointOf(address)), env, limits, std::move(handler));
  } catch (const asio::system_error& error) {
    return absl::FailedPreconditionError(
        fmt::format("cannot listen on {}: {}", FormatAddress(address), error.code().message()));
  }
}

Port::Port(asio::ip::tcp::acceptor acceptor, Env& env, const Limits& limits, Handler handler)
    : acceptor_(std::move(acceptor)),
      env_(env),
      limits_(limits),
      handler_(std::move(handler)),
      address_(AddressOf(acceptor_.local_endpoint())) {
  fcntl(acceptor_.native_handle(), F_SETFD, FD_CLOEXEC);
  Accept();
}

void Port::Admit(const Socket& socket) {
  std::erase_if(strangers_, [&](const Stranger& stranger) { return stranger.socket.lock().get() == &socket; });
}

void Port::Accept() {
  acceptor_.async_accept(caller_, [this](asio::error_code error, Socket socket) {
    if (!error) {
      Receive(std::move(socket));
      return Accept();
    }
    // Trying again at once would spin.
    env_.Emit(AcceptFailed{error.message()});
    pause_.expires_after(kAcceptPause);
    pause_.async_wait([this](asio::error_code /*error*/) { Accept(); });
  });
}

void Port::Receive(Socket socket) {
  Tune(socket, limits_.silence);
  MakeRoom();
  auto shared = std::make_shared<Socket>(std::move(socket));
  strangers_.push_back({shared, AddressOf(caller_), env_.Now() + limits_.patience});
  if (strangers_.size() == 1) WatchDeadlines();
  handler_(std::move(shared), AddressOf(caller_));
}

// The host with the most strangers loses its oldest, so that one host's flood pushes out only its own.
void Port::MakeRoom() {
  std::erase_if(strangers_, [](const Stranger& stranger) { return stranger.socket.expired(); });
  if (strangers_.size() < limits_.strangers) return;
  absl::flat_hash_map<uint32_t, size_t> counts;
  for (const Stranger& stranger : strangers_) ++counts[HostOf(stranger.remote)];
  const auto crowd = [&](const Stranger& stranger) { return counts[HostOf(stranger.remote)]; };
  Expel(std::ranges::max_element(strangers_, {}, crowd), "too many callers are waiting");
}

void Port::WatchDeadlines() {
  while (!strangers_.empty() && strangers_.front().deadline <= env_.Now()) {
    Expel(strangers_.begin(), "it took too long to say what it wants");
  }
  if (strangers_.empty()) return;
  alarm_.expires_after(strangers_.front().deadline - env_.Now());
  alarm_.async_wait([this](asio::error_code error) {
    if (!error) WatchDeadlines();
  });
}

void Port::Expel(std::vector<Stranger>::iterator stranger, std::string_view reason) {
  if (const std::shared_ptr<Socket> socket = stranger->socket.lock(); socket != nullptr && socket->is_open()) {
    asio::error_code ignored;
    std::ignore = socket->close(ignored);
    env_.Emit(PeerCutOff{FormatAddress(stranger->remote), std::string(reason)});
  }
  strangers_.erase(stranger);
}

}  // namespace tabletop::host
