// Reads the directories of processes that are stopped, and changes nothing.
#pragma once

#include <string>
#include <vector>

#include "engine/paxos/offline.h"
#include "nodes/host/tabletopd/command.h"

namespace tabletop::tabletopd {

// The name of the Paxos group that those with this job make up.
std::string PaxosNameOf(Job job);

// See paxos::Inspect. NOT_FOUND if the directory is empty or missing.
absl::StatusOr<paxos::StoredState> InspectSeat(const Cluster& cluster, const Member& seat);

struct ReplicaTally {
  int64_t replicas = 0;
  ByteCount bytes = 0;
  std::vector<std::string> damaged;  // Files' names.
};

absl::StatusOr<ReplicaTally> ScanChunkserver(const Cluster& cluster, const Member& chunkserver);

}  // namespace tabletop::tabletopd
