#pragma once

#include <array>
#include <string>

#include "nodes/host/deployment/cluster.h"

namespace tabletop::tabletopd {

// What a table that is paired with one in `cluster` calls it. It does not give the cluster's id away.
std::string PeerName(const deployment::Cluster& cluster);

// Ferries the tables that two clusters share, both ways, until SIGINT or SIGTERM. It is a client of each, with that
// cluster's own id and certificate, on a thread of its own. `metrics` are as in host::Options, one for each.
absl::Status RunCrossing(const std::array<deployment::Cluster, 2>& clusters, const std::array<std::string, 2>& metrics);

}  // namespace tabletop::tabletopd
