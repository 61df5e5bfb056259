#pragma once

#include <map>
#include <string>

#include "nodes/backup/backup.h"
#include "nodes/client/admin.h"

namespace tabletop::backup {

// Administers tables in the names of their administrators, and owns the snapshots whose names start with a prefix.
class Deputy {
 public:
  Deputy(const Cluster& cluster, std::string prefix) : cluster_(cluster), prefix_(std::move(prefix)) {}

  client::Client& ClientFor(const client::TableInfo& table = {});
  client::Admin AdminFor(const client::TableInfo& table = {}) { return client::Admin(ClientFor(table)); }
  // For a call that only looks, so that a cluster which is down is soon reported; and for one that has work to do.
  Time Soon() const { return cluster_.endpoint.env().Now() + 30s; }
  Time Eventually() const { return cluster_.endpoint.env().Now() + 10min; }

  // Differs from one deputy to the next, so that a call which lands late meets nothing.
  std::string NewSnapshotName();
  // Those of any deputy with this prefix: one that was killed leaves some behind. Gives their manifests' paths.
  Task<absl::StatusOr<std::vector<std::string>>> DeleteSnapshots();

 private:
  const Cluster& cluster_;
  std::string prefix_;
  std::map<std::string, client::Client> clients_;  // By principal.
};

}  // namespace tabletop::backup
