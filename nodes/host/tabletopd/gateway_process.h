#pragma once

#include <functional>

#include "nodes/host/tabletopd/command.h"

namespace tabletop::tabletopd {

// Serves the Cloud Bigtable API at the machine's address, as gateway::Serve does. Unless the cluster NeedsTokens as it
// starts, every caller is the empty principal.
Task<absl::Status> ServeGateway(host::Process& process, rpc::Endpoint& endpoint, const Cluster& cluster,
                                const Machine& machine, std::function<void(uint16_t port)> listening);

// Makes this process the member, which is a gateway. See deployment::RunRole.
absl::Status RunGateway(const Cluster& cluster, const Member& member);

}  // namespace tabletop::tabletopd
