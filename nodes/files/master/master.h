#pragma once

#include <string>
#include <vector>

#include "engine/paxos/group.h"
#include "engine/paxos/settings.h"
#include "engine/rpc/endpoint.h"
#include "nodes/files/client/settings.h"

namespace tabletop::files {

// The masters' Paxos group. paxos::Format creates it, once in a cluster's life.
inline paxos::Group MasterGroup(std::vector<std::string> masters) { return {"files", std::move(masters)}; }

// Runs the replica of the file master that is named `masters[seat]`, until the process is asked to stop.
Task<> RunMaster(rpc::Endpoint& endpoint, std::vector<std::string> masters, paxos::Seat seat, Settings settings,
                 paxos::Settings paxos_settings);

}  // namespace tabletop::files
