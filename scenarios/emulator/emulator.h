#pragma once

#include <iosfwd>

#include "scenarios/emulator/flags.h"
#include "scenarios/spec/scenario.h"

namespace tabletop::emulator {

// The smallest cluster, on hardware that takes no time, with no workload and no fault.
spec::Scenario PlainScenario();

// Runs the scenario's cluster in real time, with a gateway to it at `place`. It says on `out` where it listens, and on
// `err` what befalls the cluster. It returns only if it cannot serve.
absl::Status Emulate(spec::Scenario scenario, const Place& place, std::ostream& out, std::ostream& err);

}  // namespace tabletop::emulator
