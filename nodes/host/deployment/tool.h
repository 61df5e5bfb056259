// Runs one coroutine to its end, on the calling thread. SIGINT and SIGTERM cancel it, and the result is CANCELLED.
#pragma once

#include <functional>
#include <string>

#include "engine/rpc/endpoint.h"
#include "nodes/client/client.h"
#include "nodes/files/client/client.h"
#include "nodes/host/deployment/cluster.h"

namespace tabletop::deployment {

// The ways into a running cluster.
struct Connection {
  Connection(Env& its_env, const Cluster& its_cluster);

  Env& env;
  const Cluster& cluster;
  const roles::ClusterConfig config;
  rpc::Endpoint endpoint;
  client::Client client;
  files::Client files;
  // The latest connection that a process turned away, and why; or nothing. To a call, that looks like silence.
  std::string refusal;
};

// For a process that is a client of `cluster`, as below.
absl::StatusOr<host::Options> ClientOptions(const Cluster& cluster);
// As a client of `cluster`, which opens no port. With TLS it shows the operator's certificate, or else that of
// ThisMachine. `directory`, if there is one, is the Env's disk.
absl::Status RunAsClient(const Cluster& cluster, const std::function<Task<absl::Status>(Connection&)>& work,
                         const std::string& directory = "", host::DiskAccess access = host::DiskAccess::kRead);

// With `directory` as the Env's disk. It fails if another process is using that.
absl::Status RunOnDirectory(const std::string& directory, host::DiskAccess access,
                            const std::function<Task<absl::Status>(Env&)>& work);

// The only machine whose certificate is here, or else the one that has this host's name as its name or address.
absl::StatusOr<const Machine*> ThisMachine(const Cluster& cluster);

}  // namespace tabletop::deployment
