#pragma once

#include <cstdint>

#include "engine/runtime/fields.h"
#include "engine/runtime/units.h"

namespace tabletop {

// Where a process listens: a host and a port. It stays the same when the process restarts.
using Address = Id<struct AddressTag>;

constexpr Address MakeAddress(uint32_t host, uint16_t port) { return {uint64_t{host} << 16 | port}; }
constexpr uint32_t HostOf(Address address) { return static_cast<uint32_t>(address.value >> 16); }
constexpr uint16_t PortOf(Address address) { return static_cast<uint16_t>(address.value); }

// What a machine shares its fate with. Each number is unique across the cluster.
struct Location {
  uint32_t pdu = 0;
  uint32_t rack = 0;
  uint32_t machine = 0;
  TT_FIELDS(pdu, rack, machine);

  auto operator<=>(const Location&) const = default;
};

}  // namespace tabletop
