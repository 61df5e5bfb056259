#pragma once

#include <asio/ssl/stream.hpp>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "nodes/host/port.h"
#include "nodes/host/security/keyring.h"
#include "nodes/host/wire.h"

namespace tabletop::host {

// Why a connection ended.
struct Parting {
  enum class Kind {
    kLost,      // The network or the peer ended it.
    kRefused,   // One end would not have the other.
    kCutOff,    // The peer misbehaved.
    kExpelled,  // Its Port closed it, and has said why.
  };

  Kind kind = Kind::kLost;
  std::string reason;
};

// One TCP connection with a peer: TLS if there is a keyring, then greetings, then messages. Its pending reads and
// writes keep it alive.
class Connection : public std::enable_shared_from_this<Connection> {
 public:
  // What connections share, and whom they tell.
  struct Exchange {
    explicit Exchange(Env& world) : env(world) {}
    virtual ~Exchange() = default;

    virtual void OnEstablished(Connection& connection) = 0;
    virtual void OnMessage(Address from, std::string message) = 0;
    // `buffered` has passed its limit.
    virtual void OnOverdrawn() = 0;
    virtual void OnClosed(Connection& connection, const Parting& parting) = 0;

    Env& env;
    Limits limits;
    Greeting self;
    std::optional<security::Keyring> keyring;
    ByteCount buffered = 0;
    ByteCount sent = 0;
    ByteCount received = 0;
  };

  Connection(Exchange& exchange, std::shared_ptr<Socket> socket, Address remote);

  // Call one of these, once.
  void Dial(Duration after);
  void Answer();

  // The message waits until the connection is established.
  void Send(std::string_view message);
  // Closes it if it has stalled, or if its peer's certificate is no longer good.
  void Inspect(bool keyring_changed);
  void Close(const Parting& parting);

  const Socket& socket() const { return *socket_; }
  bool dialled() const { return dialled_; }
  bool established() const { return established_; }
  // The address that was dialled, or that a caller gave in its greeting.
  Address peer() const { return peer_; }
  // For the log.
  std::string name() const;
  Time last_heard() const { return last_heard_; }
  // The memory that it holds, times how long it has gone without finishing a message or a write.
  double Burden(Time now) const { return static_cast<double>(held_) * Seconds(now - waiting_since_ + 1ms); }

 private:
  static constexpr size_t kReadSize = 32 * kKiB;

  // Wraps the next step as a handler, which runs it unless the connection has closed or failed meanwhile.
  auto Then(auto step);
  void WithStream(auto use);

  void Connect();
  void OnConnected();
  void Secure();
  void Begin();
  void Greet(const Greeting& greeting, void (Connection::*next)());
  void Read();
  void Consume(std::string_view bytes);
  void TurnAway(const Greeting& greeting);
  void CloseAsForeign();
  void Establish(const Greeting& greeting);
  void Flush();
  // Brings the exchange's `buffered` up to date, which may close any connection.
  void Account();
  void CheckCertificate();
  Parting Explain(asio::error_code error);

  Exchange& exchange_;
  std::shared_ptr<Socket> socket_;
  std::optional<asio::ssl::stream<Socket&>> tls_;
  asio::steady_timer delay_;
  Address remote_;
  Address peer_;
  bool dialled_ = false;
  bool established_ = false;
  bool closed_ = false;
  bool keyring_changed_ = false;  // Since the peer's certificate was checked.
  bool busy_ = true;              // A Flush is on its way.

  std::unique_ptr<char[]> scratch_;
  WireReader reader_;
  std::string queued_;
  std::string writing_;
  ByteCount held_ = 0;
  Time last_heard_;
  Time waiting_since_;
};

}  // namespace tabletop::host
