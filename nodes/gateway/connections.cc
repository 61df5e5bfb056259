#include "nodes/gateway/connections.h"

#include <absl/strings/str_replace.h>
#include <linux/tcp.h>
#include <netinet/in.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <tuple>
#include <vector>

namespace tabletop::gateway {
namespace {

constexpr size_t kMostConnections = 4096;

ino_t IdentityOf(int descriptor) {
  struct stat facts{};
  return fstat(descriptor, &facts) == 0 && S_ISSOCK(facts.st_mode) ? facts.st_ino : 0;
}

tcp_info TcpInfoOf(int socket) {
  tcp_info info{};
  socklen_t size = sizeof info;
  getsockopt(socket, IPPROTO_TCP, TCP_INFO, &info, &size);
  return info;
}

// "ipv6:%5B::1%5D:5000" is "::1:5000".
std::string PeerIn(const std::string& uri) {
  std::string peer = uri.substr(uri.find(':') + 1);
  if (uri.starts_with("ipv6:")) absl::StrReplaceAll({{"%5B", ""}, {"%5D", ""}, {"%25", "%"}}, &peer);
  return peer;
}

}  // namespace

Connection::Connection(int socket, std::string peer)
    : socket_(socket), identity_(IdentityOf(socket)), peer_(std::move(peer)) {}

bool Connection::IsOpen() const { return IdentityOf(socket_) == identity_; }

ByteCount Connection::BytesReceived() const { return TcpInfoOf(socket_).tcpi_bytes_received; }

Duration Connection::Silence() const { return TcpInfoOf(socket_).tcpi_last_data_recv * 1ms; }

void Connection::Cut() const {
  if (IsOpen()) shutdown(socket_, SHUT_RDWR);
}

Connections::Connections() : limit_(std::min<size_t>(kMostConnections, sysconf(_SC_OPEN_MAX) / 2)) {}

size_t Connections::Add(int socket, std::string peer) {
  const std::scoped_lock lock(mutex_);
  const size_t cut = entries_.size() < limit_ ? 0 : MakeRoom();
  Entry& entry = entries_[peer];
  // A peer can use one port of its own to call two addresses of this machine, and its calls could not be told apart.
  if (entry.connection != nullptr) entry.connection->Cut();
  entry = {std::make_shared<Connection>(socket, std::move(peer))};
  return cut;
}

std::shared_ptr<const Connection> Connections::Use(const std::string& uri) {
  const std::scoped_lock lock(mutex_);
  const auto found = entries_.find(PeerIn(uri));
  if (found == entries_.end()) return nullptr;
  found->second.used = true;
  return found->second.connection;
}

// It frees an eighth at a time, so that a flood costs a fixed amount for each connection. Those that have never made a
// call go first, and those with one in progress last; of each kind, the longest silent.
size_t Connections::MakeRoom() {
  absl::erase_if(entries_, [](const auto& named) { return !named.second.connection->IsOpen(); });
  const size_t surplus = entries_.size() - std::min(entries_.size(), limit_ - limit_ / 8);
  std::vector<std::tuple<bool, bool, Duration, std::string>> ranking;
  ranking.reserve(entries_.size());
  for (const auto& [peer, entry] : entries_) {
    ranking.emplace_back(entry.connection.use_count() > 1, entry.used, -entry.connection->Silence(), peer);
  }
  std::ranges::sort(ranking);
  ranking.resize(surplus);
  for (const auto& [busy, used, recency, peer] : ranking) entries_.extract(peer).mapped().connection->Cut();
  return surplus;
}

}  // namespace tabletop::gateway
