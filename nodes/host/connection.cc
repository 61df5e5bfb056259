#include "nodes/host/connection.h"

#include <fmt/core.h>

#include <asio/post.hpp>
#include <asio/ssl/error.hpp>
#include <asio/write.hpp>

#include "nodes/host/events.h"
#include "nodes/host/names.h"

namespace tabletop::host {
namespace {

constexpr size_t kKeptCapacity = 16 * kKiB;  // Of an idle connection's buffers.

Parting RefusalOf(int64_t verdict) {
  return {Parting::Kind::kRefused, "its certificate " + security::ExplainVerdict(verdict)};
}

}  // namespace

Connection::Connection(Exchange& exchange, std::shared_ptr<Socket> socket, Address remote)
    : exchange_(exchange),
      socket_(std::move(socket)),
      delay_(socket_->get_executor()),
      remote_(remote),
      last_heard_(exchange.env.Now()) {}

auto Connection::Then(auto step) {
  return [this, alive = shared_from_this(), step](asio::error_code error, auto... results) {
    if (closed_) return;
    if (error) return Close(Explain(error));
    step(results...);
  };
}

void Connection::WithStream(auto use) { tls_ ? use(*tls_) : use(*socket_); }

void Connection::Dial(Duration after) {
  dialled_ = true;
  peer_ = remote_;
  delay_.expires_after(after);
  delay_.async_wait(Then([this] { Connect(); }));
}

void Connection::Answer() { Secure(); }

void Connection::Connect() {
  asio::error_code error;
  if (socket_->open(asio::ip::tcp::v4(), error)) return Close({Parting::Kind::kLost, error.message()});
  Tune(*socket_, exchange_.limits.silence);
  socket_->async_connect(EndpointOf(remote_), Then([this] { OnConnected(); }));
}

// When nobody listens at a port, the kernel may pick that very port to call from, and the socket reaches itself.
void Connection::OnConnected() {
  asio::error_code ignored;
  if (socket_->local_endpoint(ignored) == EndpointOf(remote_)) return Close(Explain(asio::error::connection_refused));
  Secure();
}

void Connection::Secure() {
  if (!exchange_.keyring) return Begin();
  tls_.emplace(*socket_, exchange_.keyring->NewSession());
  const auto side = dialled_ ? asio::ssl::stream_base::client : asio::ssl::stream_base::server;
  tls_->async_handshake(side, Then([this] { Begin(); }));
}

void Connection::Begin() {
  scratch_ = std::make_unique_for_overwrite<char[]>(kReadSize);
  dialled_ ? Greet(exchange_.self, &Connection::Read) : Read();
}

void Connection::Greet(const Greeting& greeting, void (Connection::*next)()) {
  writing_ = EncodeGreeting(greeting);
  WithStream([&](auto& stream) {
    asio::async_write(stream, asio::buffer(writing_), Then([this, next](size_t /*written*/) { (this->*next)(); }));
  });
}

void Connection::Read() {
  WithStream([&](auto& stream) {
    stream.async_read_some(asio::buffer(scratch_.get(), kReadSize),
                           Then([this](size_t count) { Consume({scratch_.get(), count}); }));
  });
}

void Connection::Consume(std::string_view bytes) {
  exchange_.received += bytes.size();
  last_heard_ = exchange_.env.Now();
  while (!bytes.empty() && !closed_) {
    absl::StatusOr<WireReader::Item> item = reader_.Next(bytes);
    if (!item.ok()) return Close({Parting::Kind::kCutOff, std::string(item.status().message())});
    if (const auto* greeting = std::get_if<Greeting>(&*item)) {
      if (greeting->cluster != exchange_.self.cluster) return TurnAway(*greeting);
      Establish(*greeting);
    } else if (auto* message = std::get_if<std::string>(&*item)) {
      waiting_since_ = last_heard_;
      exchange_.OnMessage(peer_, std::move(*message));
    }
  }
  Account();
  if (!closed_) Read();
}

// A caller learns that its id is wrong, but not the right one: on loopback, knowing that is all that it takes to join.
void Connection::TurnAway(const Greeting& greeting) {
  if (dialled_) return CloseAsForeign();
  Greet({{~greeting.cluster.value}, exchange_.self.address}, &Connection::CloseAsForeign);
}

void Connection::CloseAsForeign() { Close({Parting::Kind::kRefused, "it belongs to another cluster"}); }

void Connection::Establish(const Greeting& greeting) {
  // The keyring may have changed since the handshake began.
  if (tls_) CheckCertificate();
  if (closed_) return;
  established_ = true;
  if (!dialled_) peer_ = greeting.address;
  exchange_.OnEstablished(*this);
  dialled_ ? Flush() : Greet(exchange_.self, &Connection::Flush);
}

void Connection::Send(std::string_view message) {
  if (queued_.size() >= exchange_.limits.backlog) {
    return exchange_.env.Emit(MessageDropped{name(), message.size(), queued_.size()});
  }
  AppendMessage(queued_, message);
  if (!std::exchange(busy_, true))
    asio::post(socket_->get_executor(), [alive = shared_from_this()] { alive->Flush(); });
  Account();
}

void Connection::Flush() {
  if (closed_) return;
  if (writing_.capacity() > kKeptCapacity) std::string().swap(writing_);
  writing_.clear();
  writing_.swap(queued_);
  busy_ = !writing_.empty();
  Account();
  if (!busy_) return;
  // Asio would otherwise write 64 KiB at a time.
  const auto all_at_once = [this](asio::error_code error, size_t done) { return error ? 0 : writing_.size() - done; };
  auto then = Then([this](size_t written) {
    exchange_.sent += written;
    waiting_since_ = exchange_.env.Now();
    Flush();
  });
  WithStream([&](auto& stream) { asio::async_write(stream, asio::buffer(writing_), all_at_once, std::move(then)); });
}

void Connection::Account() {
  const ByteCount held = closed_ ? 0 : reader_.held() + queued_.size() + writing_.size();
  if (held_ == 0 && held > 0) waiting_since_ = exchange_.env.Now();
  const bool grew = held > held_;
  exchange_.buffered += held - std::exchange(held_, held);
  if (grew && exchange_.buffered > exchange_.limits.buffered) exchange_.OnOverdrawn();
}

void Connection::Inspect(bool keyring_changed) {
  keyring_changed_ |= keyring_changed;
  if (established_ && tls_) CheckCertificate();
  if (exchange_.env.Now() - last_heard_ < exchange_.limits.patience) return;
  if (dialled_ && !established_) Close({Parting::Kind::kLost, "it did not answer in time"});
  if (established_ && reader_.midway()) Close({Parting::Kind::kCutOff, "it stalled in the middle of a message"});
}

void Connection::CheckCertificate() {
  X509& certificate = *SSL_get0_peer_certificate(tls_->native_handle());
  if (!std::exchange(keyring_changed_, false) && exchange_.env.WallNow() < security::ExpiryOf(certificate)) return;
  if (const int verdict = exchange_.keyring->Judge(certificate); verdict != X509_V_OK) Close(RefusalOf(verdict));
}

void Connection::Close(const Parting& parting) {
  if (std::exchange(closed_, true)) return;
  const auto alive = shared_from_this();
  asio::error_code ignored;
  std::ignore = socket_->close(ignored);
  delay_.cancel();
  Account();
  exchange_.OnClosed(*this, parting);
}

Parting Connection::Explain(asio::error_code error) {
  if (!socket_->is_open()) return {Parting::Kind::kExpelled};
  if (error == asio::error::eof || error == asio::ssl::error::stream_truncated) {
    return {Parting::Kind::kLost,
            established_ || !dialled_ ? "it hung up" : "it hung up; do both ends use TLS, or neither?"};
  }
  if (error.category() != asio::error::get_ssl_category()) return {Parting::Kind::kLost, error.message()};

  if (const int64_t verdict = SSL_get_verify_result(tls_->native_handle()); verdict != X509_V_OK) {
    return RefusalOf(verdict);
  }
  const int reason = ERR_GET_REASON(error.value());
  if (reason == SSL_R_PEER_DID_NOT_RETURN_A_CERTIFICATE) return {Parting::Kind::kRefused, "it showed no certificate"};
  if (reason > SSL_AD_REASON_OFFSET && reason < SSL_AD_REASON_OFFSET + 256) {
    const char* alert = SSL_alert_desc_string_long(reason - SSL_AD_REASON_OFFSET);
    return {Parting::Kind::kRefused, fmt::format("it turned this process away: {}", alert)};
  }
  return {Parting::Kind::kCutOff, "it does not speak TLS 1.3: " + error.message()};
}

std::string Connection::name() const { return FormatAddress(IsDialable(peer_) ? peer_ : remote_); }

}  // namespace tabletop::host
