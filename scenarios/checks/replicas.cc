#include "scenarios/checks/replicas.h"

#include "nodes/files/chunkserver/replica_format.h"
#include "sim/simulator.h"

namespace tabletop::checks {

bool Replica::IsCurrent(files::ChunkId chunk, const files::Contents& sealed) const {
  return files::ScanReplica(chunk, file->ReadDurable()).index.contents().Covers(sealed);
}

std::map<files::ChunkId, std::vector<Replica>> FindReplicas(const sim::Simulator& simulator) {
  std::map<files::ChunkId, std::vector<Replica>> replicas;
  for (const auto& machine : simulator.machines()) {
    for (const auto& process : machine->processes()) {
      for (const auto& [name, file] : process->directory().files()) {
        if (const auto chunk = files::ParseReplicaName(name)) replicas[*chunk].push_back({process.get(), file.get()});
      }
    }
  }
  return replicas;
}

std::optional<Replica> FindReplica(const sim::Process& holder, files::ChunkId chunk) {
  const std::shared_ptr<sim::StoredFile> file = holder.directory().Find(files::ReplicaName(chunk));
  return file == nullptr ? std::nullopt : std::optional(Replica{&holder, file.get()});
}

}  // namespace tabletop::checks
