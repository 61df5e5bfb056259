#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "engine/paxos/group.h"
#include "engine/paxos/settings.h"
#include "engine/rpc/endpoint.h"
#include "nodes/lock/client/settings.h"

namespace tabletop::lock {

// The cell's name in Paxos's events and files.
inline constexpr std::string_view kGroupName = "lock";

// Makes this disk a founder of a new cell, or one of the `spares` whose names come last.
// See paxos::Format, whose rules it shares.
Task<absl::Status> Format(Env& env, rpc::ClusterId cluster, std::vector<std::string> replica_names, paxos::Seat seat,
                          paxos::Seat spares = 0);

// Runs the replica named `replica_names[seat]`, until the process is asked to stop.
Task<> RunServer(rpc::Endpoint& endpoint, std::vector<std::string> replica_names, paxos::Seat seat, Settings settings,
                 paxos::Settings paxos_settings);

}  // namespace tabletop::lock
