#pragma once

#include <vector>

#include "faults/fault.h"
#include "faults/services.h"

namespace tabletop::search {

// A few faults for a run of `duration`. They have no names, aim only at what is `running`, and keep the fault budget.
std::vector<faults::Fault> RandomPlan(const sim::Topology& topology, faults::Services running, Duration duration,
                                      Random& random);

}  // namespace tabletop::search
