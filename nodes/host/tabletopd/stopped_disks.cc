#include "nodes/host/tabletopd/stopped_disks.h"

#include "nodes/files/chunkserver/replica_format.h"
#include "nodes/files/master/master.h"
#include "nodes/host/deployment/data_directory.h"
#include "nodes/lock/server/server.h"

namespace tabletop::tabletopd {
namespace {

Task<absl::Status> ScanReplicas(Disk& disk, ReplicaTally& tally) {
  CO_ASSIGN_OR_RETURN(const std::vector<std::string> names, co_await disk.List());
  for (const std::string& name : names) {
    const std::optional<files::ChunkId> chunk = files::ParseReplicaName(name);
    if (!chunk) continue;
    CO_ASSIGN_OR_RETURN(const std::unique_ptr<File> file, co_await disk.Open(name));
    CO_ASSIGN_OR_RETURN(const std::string bytes, co_await file->Read(0, file->size()));
    ++tally.replicas;
    tally.bytes += bytes.size();
    if (files::ScanReplica(*chunk, bytes).corrupt()) tally.damaged.push_back(name);
  }
  co_return absl::OkStatus();
}

}  // namespace

std::string PaxosNameOf(Job job) {
  return job == Job::kLock ? std::string(lock::kGroupName) : files::MasterGroup({}).name;
}

absl::StatusOr<paxos::StoredState> InspectSeat(const Cluster& cluster, const Member& seat) {
  ASSIGN_OR_RETURN(const bool has_files, HasFiles(cluster, seat));
  if (!has_files) return absl::NotFoundError("its directory is empty");
  paxos::StoredState state;
  RETURN_IF_ERROR(deployment::RunOnDirectory(
      cluster.DirectoryOf(seat), host::DiskAccess::kRead, [&](Env& env) -> Task<absl::Status> {
        CO_ASSIGN_OR_RETURN(state, co_await paxos::Inspect(env, cluster.id, PaxosNameOf(seat.job)));
        co_return absl::OkStatus();
      }));
  return state;
}

absl::StatusOr<ReplicaTally> ScanChunkserver(const Cluster& cluster, const Member& chunkserver) {
  ReplicaTally tally;
  ASSIGN_OR_RETURN(const bool has_files, HasFiles(cluster, chunkserver));
  if (!has_files) return tally;
  RETURN_IF_ERROR(deployment::RunOnDirectory(cluster.DirectoryOf(chunkserver), host::DiskAccess::kRead,
                                             [&](Env& env) { return ScanReplicas(env.disk(), tally); }));
  return tally;
}

}  // namespace tabletop::tabletopd
