#pragma once

#include <vector>

#include "engine/runtime/random.h"
#include "faults/role_tracker.h"
#include "faults/target.h"
#include "sim/simulator.h"

namespace tabletop::faults {

// What a target means at one strike.
struct Aim {
  Target drawn;                             // With each "random" replaced by its number.
  std::vector<sim::MachineIndex> machines;  // Sorted, without repeats.
};

// Whether every role that `target` names has a holder.
bool CanAim(const Target& target, const RoleTracker& roles);
// `trigger` is the machine whose event set the fault off, if one did.
Aim TakeAim(Target target, const sim::Simulator& simulator, const RoleTracker& roles, sim::MachineIndex trigger,
            Random& random);

}  // namespace tabletop::faults
