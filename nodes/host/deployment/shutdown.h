// Stopping in good order. Every process may be killed at any instant with no loss; order only saves time. Tablet
// servers flush and give up their tablets, so that no log need be replayed, and leaders hand over their office.
// Whatever is left at the deadline is killed.
#pragma once

#include "nodes/host/deployment/supervisor.h"
#include "nodes/host/deployment/tool.h"

namespace tabletop::deployment {

// For the members of one machine, while the rest of the cluster carries on.
Task<> StopMachine(Connection& connection, Supervisor& supervisor, Time deadline);

// For a supervisor that runs the whole cluster.
Task<> StopCluster(Connection& connection, Supervisor& supervisor, Time deadline);

}  // namespace tabletop::deployment
