#pragma once

#include <string>
#include <string_view>

#include "engine/runtime/fields.h"

namespace tabletop::gateway {

struct PortOpened {
  static constexpr std::string_view kName = "gateway.port-opened";
  uint32_t port = 0;
  bool tls = false;
  TT_FIELDS(port, tls);
};

// Its client had stalled, and the memory was needed.
struct CallEvicted {
  static constexpr std::string_view kName = "gateway.call-evicted";
  ByteCount held = 0;
  Duration waited{};
  TT_FIELDS(held, waited);
};

// Calls of one connection were ended while their requests were arriving, because the memory was needed.
struct RequestsRefused {
  static constexpr std::string_view kName = "gateway.requests-refused";
  std::string peer;
  uint64_t calls = 0;
  ByteCount held = 0;
  TT_FIELDS(peer, calls, held);
};

// There were too many.
struct ConnectionsCut {
  static constexpr std::string_view kName = "gateway.connections-cut";
  uint64_t count = 0;
  TT_FIELDS(count);
};

}  // namespace tabletop::gateway
