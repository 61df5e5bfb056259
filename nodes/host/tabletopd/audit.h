#pragma once

#include <string>
#include <vector>

#include "nodes/host/tabletopd/command.h"

namespace tabletop::tabletopd {

struct Audit {
  // Has every replica of every sealed chunk read from its disk, and checks that each file which a tablet or a snapshot
  // needs is there. The cluster may be busy meanwhile. It learns of the damage that this finds, and repairs it.
  static Task<absl::StatusOr<Audit>> Take(Connection& connection);

  int64_t tablets = 0;
  int64_t snapshots = 0;
  int64_t files = 0;
  int64_t replicas = 0;
  ByteCount bytes = 0;
  std::vector<std::string> problems;
};

// The name of the machine that has that location, or else the address.
std::string MachineAt(const Cluster& cluster, const files::Server& server);

}  // namespace tabletop::tabletopd
