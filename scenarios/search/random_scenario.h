// Scenarios that a seed makes up.
#pragma once

#include <cstdint>

#include "scenarios/spec/scenario.h"

namespace tabletop::search {

// The shipped scenario that leaves every part to chance.
spec::Scenario RandomOutline();

// `outline` under `seed`, with each of its random parts filled in and every fault named. What the outline spells out
// is kept: its keys keep their values, and its workloads, faults and nudges stand beside the made-up ones.
//
// Each part draws on a stream of its own, so pinning one leaves the others much as they were. The planted bug plays no
// part. Made-up faults keep the fault budget. It fails only if what it makes up cannot suit the outline.
absl::StatusOr<spec::Scenario> MakeUp(spec::Scenario outline, uint64_t seed);

}  // namespace tabletop::search
