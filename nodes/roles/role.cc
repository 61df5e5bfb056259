#include "nodes/roles/role.h"

#include "engine/paxos/replica.h"
#include "nodes/files/chunkserver/chunkserver.h"
#include "nodes/files/master/master.h"
#include "nodes/lock/server/server.h"
#include "nodes/master/master.h"
#include "nodes/tablet/server.h"

namespace tabletop::roles {

Task<absl::Status> Format(Env& env, ClusterConfig cluster, NodeConfig node) {
  if (node.role == Role::kLock) {
    co_return co_await lock::Format(env, cluster.id, cluster.lock_cell, node.seat, cluster.lock_spares);
  }
  if (node.role != Role::kFileMaster) co_return absl::OkStatus();
  paxos::Group masters = files::MasterGroup(cluster.file_masters);
  masters.spares = cluster.file_master_spares;
  co_return co_await paxos::Format(env, cluster.id, std::move(masters), node.seat);
}

Task<> Run(Env& env, ClusterConfig cluster, NodeConfig node) {
  rpc::Endpoint endpoint(env, cluster.id);
  Settings& settings = cluster.settings;
  settings.paxos.location = node.location;
  switch (node.role) {
    case Role::kLock:
      co_return co_await lock::RunServer(endpoint, cluster.lock_cell, node.seat, settings.lock, settings.paxos);
    case Role::kFileMaster:
      co_return co_await files::RunMaster(endpoint, cluster.file_masters, node.seat, settings.files, settings.paxos);
    case Role::kChunkserver:
      co_return co_await files::RunChunkserver(endpoint, cluster.file_masters, node.location, settings.files);
    case Role::kMaster:
    case Role::kTabletServer:
      client::Client client(endpoint, cluster.ForClient());
      files::Client files(endpoint, cluster.file_masters, node.location, settings.files);
      co_await (node.role == Role::kMaster
                    ? master::RunMaster(endpoint, client, files, settings.master)
                    : tablet::RunServer(endpoint, client, files, settings.tablet, settings.storage));
  }
}

}  // namespace tabletop::roles
