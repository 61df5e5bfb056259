#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "engine/runtime/status.h"

namespace tabletop::emulator {

inline constexpr std::string_view kUsage = R"(usage: tabletop-emulator [SCENARIO] [-host HOST] [-port PORT] [--seed N]

Serves the Cloud Bigtable API from a simulated cluster, in memory and in real time.

  SCENARIO      a scenario's file, or the name of a shipped one, whose faults your clients will meet
  -host HOST    the address to listen on (default 127.0.0.1)
  -port PORT    the port to listen on; 0 takes any free one (default 8086)
  -address A    HOST:PORT, or the path of a Unix socket, in place of those two
  --seed N      in place of the scenario's seed
  --version
)";

// Where to listen: a host and a port, or else a Unix socket.
struct Place {
  std::string host = "127.0.0.1";
  uint16_t port = 8086;
  std::string socket;

  // As gRPC and its clients write it.
  std::string Format() const;
};

struct Flags {
  std::optional<std::string> scenario;
  std::optional<uint64_t> seed;
  Place place;
  bool help = false;
  bool version = false;
};

// Reads flags as Google's emulator, a Go program, does: after one dash or two, and with '=' or a space.
absl::StatusOr<Flags> ParseFlags(std::span<const std::string> words);

}  // namespace tabletop::emulator
