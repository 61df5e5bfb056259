// What a fault's `on` may name: an event of a server, "process.started", or "probe:NAME".
#pragma once

#include <span>
#include <string_view>

#include "engine/runtime/status.h"

namespace tabletop::faults {

// A simulated process has started, for the first time or again.
inline constexpr std::string_view kProcessStarted = "process.started";
inline constexpr std::string_view kProbePrefix = "probe:";

struct Trigger {
  std::string_view name;
  bool routine = false;  // It happens under any load. The others mostly follow some fault.
};

// All but the probes.
std::span<const Trigger> Triggers();
// The error suggests the nearest name.
absl::Status CheckTrigger(std::string_view name);

}  // namespace tabletop::faults
