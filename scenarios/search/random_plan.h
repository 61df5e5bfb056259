#pragma once

#include <vector>

#include "faults/fault.h"

namespace tabletop::search {

// A few faults for a run of `duration`. They have no names, and keep the fault budget.
std::vector<faults::Fault> RandomPlan(const sim::Topology& topology, Duration duration, Random& random);

}  // namespace tabletop::search
