#pragma once

#include "nodes/host/deployment/cluster.h"

namespace tabletop::deployment {

// Makes this process the member, whose job is one of the five roles. OK once it has been asked to stop; ABORTED if it
// has to start afresh. After any other error it could not start.
absl::Status RunRole(const Cluster& cluster, const Member& member);

}  // namespace tabletop::deployment
