// The truth about chunks' replicas, from the simulator's disks.
#pragma once

#include <map>
#include <optional>
#include <vector>

#include "nodes/files/client/types.h"
#include "sim/process.h"
#include "sim/stored_file.h"

namespace tabletop::checks {

// Valid until the simulator next steps.
struct Replica {
  const sim::Process* holder;
  const sim::StoredFile* file;

  // Whether all of a chunk that was sealed so is intact on the disk.
  bool IsCurrent(files::ChunkId chunk, const files::Contents& sealed) const;
};

// By chunk, whether or not the file service knows of it.
std::map<files::ChunkId, std::vector<Replica>> FindReplicas(const sim::Simulator& simulator);

std::optional<Replica> FindReplica(const sim::Process& holder, files::ChunkId chunk);

}  // namespace tabletop::checks
