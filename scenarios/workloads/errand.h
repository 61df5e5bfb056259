#pragma once

#include <string>

#include "scenarios/workloads/actor.h"

namespace tabletop::workloads {

// Long enough for any run's faults to end.
inline constexpr Duration kErrandDeadline = kForever / 4;

// Creates a table that is the actor's alone, and takes it through random writes, alterations, compactions, snapshots,
// restores and drops. After each, the table must be just as a plain model says. An outcome that is unknown ends the
// errand, with an error for which IsOutage holds; any other error is a wrong answer.
Task<absl::Status> RunErrand(Actor& actor, std::string name);

}  // namespace tabletop::workloads
