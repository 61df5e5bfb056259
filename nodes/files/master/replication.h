// The two ways in which the leader changes a sealed chunk's replicas. Each gives whether it succeeded, and waits the
// longer the more `failures` the chunk has had in a row.
#pragma once

#include "nodes/files/client/events.h"
#include "nodes/files/master/office.h"

namespace tabletop::files {

// The chunkservers that could take a replica of the chunk now.
std::vector<Server> PossibleTargets(const Office& office, ChunkId chunk);

Task<bool> CopyReplica(Office& office, ChunkId chunk, Server target, CopyReason reason, int failures);
// Keeps as many replicas as the chunk should have, and discards the rest, but for those on absent or draining disks.
Task<bool> TrimReplicas(Office& office, ChunkId chunk, int failures);

}  // namespace tabletop::files
