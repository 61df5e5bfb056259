// A whole cluster on loopback, in one directory that also holds its cluster.toml and its logs. The directory names no
// path outside itself, so it may be moved or copied; and if its ports are taken, it is given others.
#pragma once

#include <string>
#include <vector>

#include "nodes/host/deployment/cluster.h"
#include "nodes/host/deployment/data_directory.h"
#include "nodes/host/security/descriptor.h"

namespace tabletop::deployment {

// Machines m1 to mN, each on a rack and PDU of its own, with every job but the gateway. Change what you like before
// LocalCluster::Open, which chooses the id, the ports and any seats that are left empty.
Cluster LoopbackPlan(int machines);

// Whether a server could listen at "host:port" now. The error says why not.
absl::Status CheckPortIsFree(const std::string& address);
// The first of `count` ports in a row that are free on 127.0.0.1, that no machine of `beside` has, and that the
// kernel gives to no outgoing connection.
absl::StatusOr<int64_t> FindFreePorts(int64_t count, const Cluster& beside = {});

class LocalCluster {
 public:
  // Takes the directory for as long as it lives. One that is missing or empty, or whose formatting was cut short,
  // becomes the cluster that `plan` describes. One that holds other things or a newer format is refused untouched.
  static absl::StatusOr<LocalCluster> Open(const std::string& directory, Cluster plan,
                                           const std::vector<std::string>& overrides = {});
  // Reads the directory's cluster, running or not, and changes nothing.
  static absl::StatusOr<Cluster> Describe(const std::string& directory, const std::vector<std::string>& overrides = {});

  const Cluster& cluster() const { return cluster_; }

 private:
  LocalCluster(DirectoryLock lock, security::Descriptor ports, Cluster cluster)
      : lock_(std::move(lock)), ports_(std::move(ports)), cluster_(std::move(cluster)) {}

  DirectoryLock lock_;
  security::Descriptor ports_;
  Cluster cluster_;
};

}  // namespace tabletop::deployment
