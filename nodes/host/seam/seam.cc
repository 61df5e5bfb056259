// A real server's side of engine/runtime/seam.h. It is a library of its own because a program links either this or
// faults/switchboard, and tests of nodes/host link that.
#include "engine/runtime/seam.h"

namespace tabletop {

bool seam::IsPlanted(std::string_view /*bug*/) { return false; }

bool seam::IsNudged(std::string_view /*nudge*/) { return false; }

}  // namespace tabletop
