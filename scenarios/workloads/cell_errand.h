#pragma once

#include <string>

#include "scenarios/workloads/cell_workload.h"

namespace tabletop::workloads {

// Takes a new node at `path`, which is the actor's alone, through a script that has only one right course: of notices,
// of an ephemeral file, or of access lists. An outage ends it early; any other error is a wrong answer.
Task<absl::Status> RunCellErrand(Actor& actor, Standing& own, Standing& guest, std::string path);

}  // namespace tabletop::workloads
