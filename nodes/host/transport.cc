#include "nodes/host/transport.h"

#include <absl/container/flat_hash_map.h>
#include <fmt/core.h>
#include <netinet/tcp.h>

#include <asio/io_context.hpp>
#include <asio/ip/tcp.hpp>
#include <asio/post.hpp>
#include <asio/steady_timer.hpp>
#include <asio/write.hpp>

#include "nodes/host/names.h"

namespace tabletop::host {
namespace {

using asio::ip::tcp;
using Length = uint32_t;

constexpr std::string_view kMagic = "TTP1";
constexpr size_t kGreetingSize = kMagic.size() + sizeof(Address);
constexpr size_t kReadSize = 64 * kKiB;
// After this long without an acknowledgement a connection is dropped. Left alone, TCP would back off for minutes and
// be slow to notice that a partition has healed.
constexpr std::chrono::milliseconds kSilenceLimit = 5s;
constexpr Duration kAcceptPause = 100ms;

tcp::endpoint EndpointOf(Address address) { return {asio::ip::address_v4(HostOf(address)), PortOf(address)}; }

class Connection;

// What a transport shares with its connections.
struct Exchange {
  Env& env;
  Env::Receiver receiver;
  absl::flat_hash_map<Address, std::shared_ptr<Connection>> routes;
  // Sockets are read only when they are ready, so one buffer serves them all.
  std::string scratch = std::string(kReadSize, '\0');
};

// Its pending reads and writes keep it alive.
class Connection : public std::enable_shared_from_this<Connection> {
 public:
  Connection(Exchange& exchange, tcp::socket socket) : exchange_(exchange), socket_(std::move(socket)) {}

  void Dial(Address self, Address peer) {
    peer_ = peer;
    queued_ = kMagic;
    AppendFixed(queued_, self.value);
    socket_.async_connect(EndpointOf(peer), [this, alive = shared_from_this()](asio::error_code error) {
      error ? Close(error.message()) : Start();
    });
    Tune();
  }

  void Answer() {
    Tune();
    Start();
  }

  void Send(std::string_view message) {
    if (queued_.size() >= kMaxBacklog) {
      return exchange_.env.Emit(MessageDropped{FormatAddress(peer_), message.size(), queued_.size()});
    }
    AppendFixed<Length>(queued_, message.size());
    queued_ += message;
    if (std::exchange(busy_, true)) return;
    asio::post(socket_.get_executor(), [alive = shared_from_this()] { alive->Flush(); });
  }

 private:
  // A socket that refuses these works without them, or fails at its first use.
  void Tune() {
    const auto set = [&](int level, int option, int value) {
      setsockopt(socket_.native_handle(), level, option, &value, sizeof value);
    };
    set(IPPROTO_TCP, TCP_NODELAY, 1);
    set(IPPROTO_TCP, TCP_USER_TIMEOUT, kSilenceLimit.count());
    set(SOL_SOCKET, SO_KEEPALIVE, 1);
  }

  void Start() {
    asio::error_code error;
    if (socket_.non_blocking(true, error)) return Close(error.message());
    Flush();
    Read();
  }

  void Flush() {
    writing_ = std::exchange(queued_, {});
    busy_ = !writing_.empty();
    if (!busy_) return writing_.shrink_to_fit();
    asio::async_write(socket_, asio::buffer(writing_), asio::transfer_all(),
                      [this, alive = shared_from_this()](asio::error_code error, size_t /*written*/) {
                        error ? Close(error.message()) : Flush();
                      });
  }

  void Read() {
    socket_.async_wait(tcp::socket::wait_read, [this, alive = shared_from_this()](asio::error_code error) {
      const size_t count = error ? 0 : socket_.read_some(asio::buffer(exchange_.scratch), error);
      if (error && error != asio::error::would_block) return Close(error.message());
      received_.append(exchange_.scratch, 0, count);
      const absl::Status status = Parse();
      status.ok() ? Read() : Close(MessageOf(status));
    });
  }

  // Delivers the messages that have arrived whole. Memory follows the bytes received, never a length that is claimed.
  absl::Status Parse() {
    std::string_view rest = received_;
    if (!peer_) {
      if (rest.size() < kGreetingSize) return absl::OkStatus();
      if (!rest.starts_with(kMagic)) return absl::DataLossError("it does not speak Tabletop's protocol");
      peer_ = {LoadFixed<uint64_t>(rest, kMagic.size())};
      if (!peer_) return absl::DataLossError("it gave no address");
      // The newest connection is the likeliest to work: its peer may have restarted.
      exchange_.routes[peer_] = shared_from_this();
      rest.remove_prefix(kGreetingSize);
    }
    while (rest.size() >= sizeof(Length)) {
      const size_t length = LoadFixed<Length>(rest);
      if (length > kMaxMessageSize) return absl::DataLossError("it announced a message that is too long");
      if (rest.size() < sizeof(Length) + length) break;
      exchange_.receiver(peer_, std::string(rest.substr(sizeof(Length), length)));
      rest.remove_prefix(sizeof(Length) + length);
    }
    received_.erase(0, received_.size() - rest.size());
    if (received_.empty()) received_.shrink_to_fit();
    return absl::OkStatus();
  }

  void Close(std::string_view reason) {
    if (std::exchange(closed_, true)) return;
    asio::error_code ignored;
    std::ignore = socket_.close(ignored);
    const auto route = exchange_.routes.find(peer_);
    if (route != exchange_.routes.end() && route->second.get() == this) exchange_.routes.erase(route);
    exchange_.env.Emit(ConnectionLost{peer_ ? FormatAddress(peer_) : "unknown", std::string(reason)});
  }

  Exchange& exchange_;
  tcp::socket socket_;
  Address peer_;      // None until a caller's greeting arrives.
  bool busy_ = true;  // A Flush is on its way.
  bool closed_ = false;
  std::string queued_;
  std::string writing_;
  std::string received_;
};

class TcpTransport final : public Transport {
 public:
  TcpTransport(Env& env, Env::Receiver receiver, tcp::acceptor acceptor)
      : exchange_{env, std::move(receiver)}, acceptor_(std::move(acceptor)), pause_(acceptor_.get_executor()) {
    const tcp::endpoint bound = acceptor_.local_endpoint();
    address_ = MakeAddress(bound.address().to_v4().to_uint(), bound.port());
    Accept();
  }

  Address address() const override { return address_; }

  void Send(Address to, std::string_view message) override {
    if (HostOf(to) == 0 || PortOf(to) == 0) return;
    std::shared_ptr<Connection>& route = exchange_.routes[to];
    if (route == nullptr) {
      route = std::make_shared<Connection>(exchange_, tcp::socket(acceptor_.get_executor()));
      route->Dial(address_, to);
    }
    route->Send(message);
  }

 private:
  void Accept() {
    acceptor_.async_accept([this](asio::error_code error, tcp::socket socket) {
      if (!error) {
        std::make_shared<Connection>(exchange_, std::move(socket))->Answer();
        return Accept();
      }
      // Most likely the process is out of descriptors, and trying again at once would spin.
      exchange_.env.Emit(ConnectionLost{"unknown", error.message()});
      pause_.expires_after(kAcceptPause);
      pause_.async_wait([this](asio::error_code /*error*/) { Accept(); });
    });
  }

  Exchange exchange_;
  tcp::acceptor acceptor_;
  asio::steady_timer pause_;
  Address address_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Transport>> Transport::Listen(asio::io_context& io, Env& env, Address address,
                                                             Env::Receiver receiver) {
  if (HostOf(address) == 0) {
    return absl::InvalidArgumentError("cannot listen on 0.0.0.0: give the address at which others reach this process");
  }
  try {
    return std::unique_ptr<Transport>(
        std::make_unique<TcpTransport>(env, std::move(receiver), tcp::acceptor(io, EndpointOf(address))));
  } catch (const asio::system_error& error) {
    return absl::FailedPreconditionError(
        fmt::format("cannot listen on {}: {}", FormatAddress(address), error.code().message()));
  }
}

}  // namespace tabletop::host
