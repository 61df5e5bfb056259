#pragma once

#include "nodes/host/deployment/tool.h"
#include "scenarios/real/stand_ins.h"

namespace tabletop::real {

// Keeps asking the cluster who holds each role, and announces every new holder. It never returns.
Task<> WatchRoles(deployment::Connection& connection, StandIns& stand_ins);

}  // namespace tabletop::real
