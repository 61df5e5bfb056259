#pragma once

#include "faults/fault.h"
#include "faults/kind.h"

namespace tabletop::faults {

// A fault of that kind, with a random target, schedule and keys, for a run of `duration`. It has no name, passes
// Review, and keeps the budget.
Fault RandomFault(const Kind& kind, const sim::Topology& topology, Duration duration, Random& random);

}  // namespace tabletop::faults
