// The hardware of three eras. docs/papers.md says where each number comes from.
#pragma once

#include <string_view>
#include <vector>

#include "sim/hardware.h"

namespace tabletop::sim {

// The name of Hardware's own defaults, on which processors and switches are never a limit.
inline constexpr std::string_view kPlainProfile = "plain";

std::vector<std::string_view> ProfileNames();
// `name` must be one of those.
Hardware ProfileNamed(std::string_view name);

}  // namespace tabletop::sim
