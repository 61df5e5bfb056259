#pragma once

#include <string>

#include "engine/runtime/address.h"

namespace tabletop::host {

// Finds the IPv4 address of "host:port", and may block while it does. INVALID_ARGUMENT if `name` has another form;
// UNAVAILABLE if the host does not resolve.
absl::StatusOr<Address> LookUp(const std::string& name);

// "10.0.0.1:7000".
std::string FormatAddress(Address address);

constexpr bool IsLoopback(Address address) { return HostOf(address) >> 24 == 127; }

// A process listens at one address that others can dial, and beyond loopback only with TLS.
absl::Status CheckMayListen(Address address, bool tls);

// A tool has no port. It goes by a random number that is no host's address, and is never dialled.
constexpr Address ToolAddress(uint64_t random) { return {random | uint64_t{1} << 63}; }
constexpr bool IsDialable(Address address) {
  return address.value >> 48 == 0 && HostOf(address) != 0 && PortOf(address) != 0;
}

}  // namespace tabletop::host
