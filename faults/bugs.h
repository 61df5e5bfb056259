#pragma once

#include <string_view>
#include <vector>

#include "engine/runtime/status.h"

namespace tabletop::faults {

// A real mistake that `--bug` puts back (engine/runtime/seam.h).
struct Bug {
  std::string_view name;
  std::string_view part;  // Where it is planted.
  std::string_view summary;
};

// Those planted in this program, from the lock cell up to the client library.
std::vector<Bug> PlantedBugs();
// OK if `name` is one of them. The error suggests the nearest.
absl::Status CheckBugName(std::string_view name);

}  // namespace tabletop::faults
