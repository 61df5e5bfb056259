#include "nodes/host/names.h"

#include <absl/strings/numbers.h>
#include <fmt/core.h>
#include <netdb.h>
#include <netinet/in.h>

#include "engine/runtime/describe.h"

namespace tabletop::host {

absl::StatusOr<Address> LookUp(const std::string& name) {
  const size_t colon = name.rfind(':');
  uint32_t port = 0;
  if (colon == std::string::npos || colon == 0 || !absl::SimpleAtoi(name.substr(colon + 1), &port) ||
      port > UINT16_MAX) {
    return absl::InvalidArgumentError(fmt::format("{} is not an address; write it as \"host:port\"", Quote(name)));
  }

  const addrinfo wanted{.ai_family = AF_INET, .ai_socktype = SOCK_STREAM};
  addrinfo* found = nullptr;
  if (const int error = getaddrinfo(name.substr(0, colon).c_str(), nullptr, &wanted, &found); error != 0) {
    return absl::UnavailableError(fmt::format("cannot resolve {}: {}", Quote(name), gai_strerror(error)));
  }
  const uint32_t host = ntohl(reinterpret_cast<const sockaddr_in*>(found->ai_addr)->sin_addr.s_addr);
  freeaddrinfo(found);
  return MakeAddress(host, port);
}

std::string FormatAddress(Address address) {
  const uint32_t host = HostOf(address);
  return fmt::format("{}.{}.{}.{}:{}", host >> 24, host >> 16 & 255, host >> 8 & 255, host & 255, PortOf(address));
}

absl::Status CheckMayListen(Address address, bool tls) {
  if (HostOf(address) == 0) {
    return absl::InvalidArgumentError("cannot listen on 0.0.0.0: give the address at which others reach this process");
  }
  if (tls || IsLoopback(address)) return absl::OkStatus();
  return absl::FailedPreconditionError(
      fmt::format("cannot listen on {} without TLS: give this process a certificate, or listen on 127.0.0.1",
                  FormatAddress(address)));
}

}  // namespace tabletop::host
