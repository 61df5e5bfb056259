#include "nodes/host/transport.h"

#include <absl/container/flat_hash_map.h>
#include <absl/time/time.h>

#include <algorithm>

#include "nodes/host/connection.h"
#include "nodes/host/events.h"
#include "nodes/host/names.h"
#include "nodes/host/usage.h"

namespace tabletop::host {
namespace {

constexpr Duration kRedialPause = 50ms;
constexpr Duration kRefusedPause = 500ms;  // A handshake is dear, and its outcome slow to change.
constexpr Duration kSetbackMemory = 1min;

class TcpTransport final : public Transport, private Connection::Exchange {
 public:
  TcpTransport(asio::io_context& io, Env& world, Env::Receiver receiver)
      : Exchange(world), io_(io), receiver_(std::move(receiver)) {}

  absl::Status Start(const Options& options) {
    limits = options.limits;
    limits.connections = std::min(limits.connections, MaxDescriptors() / 2);
    if (options.tls) {
      ASSIGN_OR_RETURN(keyring, security::Keyring::Load(*options.tls));
    }
    if (!options.listen.empty()) RETURN_IF_ERROR(Listen(options.listen));
    self = {options.cluster, port_ != nullptr ? port_->address() : ToolAddress(env.random().Next())};
    InspectLater();
    return absl::OkStatus();
  }

  Address address() const override { return self.address; }

  void Send(Address to, std::string_view message) override {
    const auto route = routes_.find(to);
    if (Connection* connection = route != routes_.end() ? route->second : Dial(to)) connection->Send(message);
  }

  Readings Measure() const override {
    return {connections_.size(), buffered, sent, received, keyring ? std::optional(keyring->expiry()) : std::nullopt};
  }

  absl::Status Health() const override { return keyring ? keyring->CheckOwn() : absl::OkStatus(); }

 private:
  // A call that failed. While a peer keeps failing in one way, that is told once a minute.
  struct Setback {
    std::string reason;
    Time told;
    Time redial;
  };

  absl::Status Listen(const std::string& name) {
    ASSIGN_OR_RETURN(const Address wanted, LookUp(name));
    RETURN_IF_ERROR(CheckMayListen(wanted, keyring.has_value()));
    const auto answer = [this](std::shared_ptr<Socket> socket, Address remote) {
      Add(std::move(socket), remote).Answer();
    };
    ASSIGN_OR_RETURN(port_, Port::Open(io_, env, wanted, limits, answer));
    return absl::OkStatus();
  }

  Connection* Dial(Address to) {
    if (!IsDialable(to)) return nullptr;
    if (!keyring && !IsLoopback(to)) {
      const Parting refusal{Parting::Kind::kRefused, "it is beyond loopback, and this process has no certificate"};
      if (NoteSetback(to, refusal)) env.Emit(PeerRefused{FormatAddress(to), refusal.reason});
      return nullptr;
    }
    Connection& connection = Add(std::make_shared<Socket>(io_), to);
    const auto setback = setbacks_.find(to);
    connection.Dial(setback == setbacks_.end() ? Duration() : setback->second.redial - env.Now());
    return routes_[to] = &connection;
  }

  Connection& Add(std::shared_ptr<Socket> socket, Address remote) {
    auto connection = std::make_shared<Connection>(static_cast<Exchange&>(*this), std::move(socket), remote);
    return *connections_.emplace(connection.get(), connection).first->second;
  }

  void OnEstablished(Connection& connection) override {
    if (!connection.dialled()) port_->Admit(connection.socket());
    // The newest connection is the likeliest to work: its peer may have restarted.
    routes_[connection.peer()] = &connection;
    setbacks_.erase(connection.peer());
    if (++established_ <= limits.connections) return;
    const auto silence = [now = env.Now()](const Connection& other) {
      return other.established() ? now - other.last_heard() : Duration::min();
    };
    Worst(silence).Close({Parting::Kind::kCutOff, "there are too many connections, and it was the quietest"});
  }

  void OnMessage(Address from, std::string message) override { receiver_(from, std::move(message)); }

  void OnOverdrawn() override {
    const auto burden = [now = env.Now()](const Connection& connection) { return connection.Burden(now); };
    while (buffered > limits.buffered) {
      Worst(burden).Close({Parting::Kind::kCutOff, "the buffers are full, and it held the most for the longest"});
    }
  }

  void OnClosed(Connection& connection, const Parting& parting) override {
    if (connection.established()) --established_;
    const auto route = routes_.find(connection.peer());
    if (route != routes_.end() && route->second == &connection) routes_.erase(route);
    const bool failed_call = connection.dialled() && !connection.established();
    if (!failed_call || NoteSetback(connection.peer(), parting)) Tell(connection, parting);
    connections_.erase(&connection);
  }

  // Gives whether it is news.
  bool NoteSetback(Address peer, const Parting& parting) {
    Setback& setback = setbacks_[peer];
    setback.redial = env.Now() + (parting.kind == Parting::Kind::kLost ? kRedialPause : kRefusedPause);
    if (std::exchange(setback.reason, parting.reason) == parting.reason) return false;
    setback.told = env.Now();
    return true;
  }

  // A stranger who hangs up, as one does who only looks whether the port is open, is not worth a line.
  void Tell(const Connection& connection, const Parting& parting) {
    if (parting.kind == Parting::Kind::kRefused) env.Emit(PeerRefused{connection.name(), parting.reason});
    if (parting.kind == Parting::Kind::kCutOff) env.Emit(PeerCutOff{connection.name(), parting.reason});
    if (parting.kind != Parting::Kind::kLost) return;
    if (connection.established()) {
      env.Emit(ConnectionLost{connection.name(), parting.reason});
    } else if (connection.dialled()) {
      env.Emit(PeerUnreachable{connection.name(), parting.reason});
    }
  }

  Connection& Worst(const auto& badness) const {
    return *std::ranges::max_element(connections_, {}, [&](const auto& entry) { return badness(*entry.first); })->first;
  }

  void InspectLater() {
    inspection_.expires_after(limits.check_interval);
    inspection_.async_wait([this](asio::error_code /*error*/) {
      const bool changed = ReloadKeyring();
      for (const auto& entry : std::vector(connections_.begin(), connections_.end())) entry.second->Inspect(changed);
      absl::erase_if(setbacks_, [&](const auto& entry) { return env.Now() - entry.second.told > kSetbackMemory; });
      InspectLater();
    });
  }

  // Gives whether it may have changed.
  bool ReloadKeyring() {
    if (!keyring) return false;
    const absl::StatusOr<bool> changed = keyring->Reload();
    if (!changed.ok()) {
      env.Emit(CertificatesUnusable{std::string(changed.status().message())});
    } else if (*changed) {
      const absl::Time expiry = absl::FromChrono(keyring->expiry());
      env.Emit(CertificatesReloaded{absl::FormatTime("%FT%TZ", expiry, absl::UTCTimeZone())});
    }
    return changed.value_or(true);
  }

  asio::io_context& io_;
  Env::Receiver receiver_;
  std::unique_ptr<Port> port_;
  asio::steady_timer inspection_{io_};
  absl::flat_hash_map<Connection*, std::shared_ptr<Connection>> connections_;  // All that are open.
  size_t established_ = 0;
  absl::flat_hash_map<Address, Connection*> routes_;
  absl::flat_hash_map<Address, Setback> setbacks_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Transport>> Transport::Open(asio::io_context& io, Env& env, const Options& options,
                                                           Env::Receiver receiver) {
  auto transport = std::make_unique<TcpTransport>(io, env, std::move(receiver));
  RETURN_IF_ERROR(transport->Start(options));
  return std::unique_ptr<Transport>(std::move(transport));
}

}  // namespace tabletop::host
