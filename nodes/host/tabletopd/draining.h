#pragma once

#include "nodes/files/client/types.h"
#include "nodes/host/tabletopd/command.h"

namespace tabletop::tabletopd {

// "m1" or "machine:m1", "rack:r1" or "pdu:east".
absl::StatusOr<files::Domain> ParseDomain(const Cluster& cluster, std::string_view target);

// Orders the drain, unless too few chunkservers would be left to take the chunks.
Task<absl::Status> StartDrain(Connection& connection, files::Domain domain);
// Returns once every chunk in `domain` has its replicas elsewhere. It tells `progress` how many are left.
// DATA_LOSS, rather than a wait without end, if a dead machine there may have the only copy of one.
Task<absl::Status> AwaitDrain(Connection& connection, files::Domain domain, std::ostream& progress);

}  // namespace tabletop::tabletopd
