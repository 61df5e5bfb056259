#include "nodes/gateway/listener.h"

#include <absl/strings/strip.h>
#include <fmt/core.h>
#include <linux/tcp.h>
#include <netdb.h>
#include <netinet/in.h>
#include <unistd.h>

#include "engine/runtime/units.h"

namespace tabletop::gateway {
namespace {

constexpr Duration kAcceptPause = 10ms;

in_port_t& PortIn(sockaddr& address) {
  return address.sa_family == AF_INET ? reinterpret_cast<sockaddr_in&>(address).sin_port
                                      : reinterpret_cast<sockaddr_in6&>(address).sin6_port;
}

std::string NameOfPeer(sockaddr& address, socklen_t size) {
  char host[NI_MAXHOST] = {};
  getnameinfo(&address, size, host, sizeof host, nullptr, 0, NI_NUMERICHOST);
  return fmt::format("{}:{}", std::string(absl::StripPrefix(host, "::ffff:")), ntohs(PortIn(address)));
}

// Gives the socket, or -1, and fills in the port that it took.
int ListenAt(addrinfo& place) {
  const int opened = socket(place.ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0);
  if (opened < 0) return -1;
  const int on = 1;
  setsockopt(opened, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
  setsockopt(opened, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);  // Its connections inherit this.
  if (bind(opened, place.ai_addr, place.ai_addrlen) == 0 && listen(opened, SOMAXCONN) == 0 &&
      getsockname(opened, place.ai_addr, &place.ai_addrlen) == 0) {
    return opened;
  }
  close(opened);
  return -1;
}

// Ends when the socket is shut down.
void AcceptAll(int listening, const Listener::OnSocket& on_socket) {
  for (;;) {
    sockaddr_storage storage{};
    auto& peer = reinterpret_cast<sockaddr&>(storage);
    socklen_t size = sizeof storage;
    const int accepted = accept4(listening, &peer, &size, SOCK_NONBLOCK | SOCK_CLOEXEC);
    if (accepted >= 0) {
      on_socket(accepted, NameOfPeer(peer, size));
    } else if (errno == EINVAL) {
      return;
    } else {
      std::this_thread::sleep_for(kAcceptPause);  // Trying again at once would spin.
    }
  }
}

}  // namespace

std::unique_ptr<Listener> Listener::Open(const std::string& address) {
  const size_t colon = address.rfind(':');
  if (colon == std::string::npos) return nullptr;
  const std::string host(absl::StripSuffix(absl::StripPrefix(address.substr(0, colon), "["), "]"));
  const addrinfo wanted{.ai_flags = AI_NUMERICSERV, .ai_socktype = SOCK_STREAM};
  addrinfo* found = nullptr;
  if (getaddrinfo(host.c_str(), &address[colon + 1], &wanted, &found) != 0) return nullptr;

  auto listener = std::make_unique<Listener>();
  for (addrinfo* place = found; place != nullptr; place = place->ai_next) {
    if (listener->port_ != 0) PortIn(*place->ai_addr) = htons(listener->port_);
    const int opened = ListenAt(*place);
    if (opened < 0) continue;
    listener->sockets_.push_back(opened);
    listener->port_ = ntohs(PortIn(*place->ai_addr));
  }
  freeaddrinfo(found);
  if (!listener->sockets_.empty()) return listener;
  return host == "::" ? Open("0.0.0.0" + address.substr(colon)) : nullptr;  // Every address, where there is no IPv6.
}

Listener::~Listener() {
  for (const int listening : sockets_) shutdown(listening, SHUT_RDWR);
  threads_.clear();
  for (const int listening : sockets_) close(listening);
}

void Listener::Start(const OnSocket& on_socket) {
  threads_.reserve(sockets_.size());
  for (const int listening : sockets_) threads_.emplace_back(AcceptAll, listening, on_socket);
}

}  // namespace tabletop::gateway
