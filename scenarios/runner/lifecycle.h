// How traces, reports and the shell show what befalls a process or a machine, among the events that servers tell.
#pragma once

#include <string>
#include <string_view>

#include "engine/runtime/describe.h"
#include "faults/triggers.h"

namespace tabletop::runner {

inline constexpr std::string_view kProcessStarted = faults::kProcessStarted;
inline constexpr std::string_view kProcessEnded = "process.ended";
inline constexpr std::string_view kPowerOn = "power.on";
inline constexpr std::string_view kPowerOff = "power.off";

// The fields of kProcessEnded.
inline std::string DescribeProcessEnd(std::string_view reason) { return R"({"reason":)" + Quote(reason) + "}"; }

}  // namespace tabletop::runner
