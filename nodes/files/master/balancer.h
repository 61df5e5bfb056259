#pragma once

#include "nodes/files/master/repairer.h"

namespace tabletop::files {

// Moves replicas from fuller disks to emptier ones, at no cost in spread, whenever `repairer` is idle. It only makes
// the extra copy: the trim that follows drops the fullest. Never returns.
Task<> Balance(Office& office, const Repairer& repairer);

}  // namespace tabletop::files
