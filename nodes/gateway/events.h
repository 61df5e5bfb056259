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

}  // namespace tabletop::gateway
