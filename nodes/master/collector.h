#pragma once

#include <map>
#include <string>
#include <vector>

#include "nodes/client/client.h"
#include "nodes/files/client/client.h"
#include "nodes/master/marks.h"
#include "nodes/master/roster.h"

namespace tabletop::master {

// Removes the SSTables, manifests and log segments that no tablet or snapshot needs. Nothing else ever removes a file.
class Collector {
 public:
  Collector(client::Client& client, files::Client& files, const Roster& roster)
      : client_(client), files_(files), roster_(roster) {}

  // One round. It removes nothing unless it could read every descriptor and manifest, and only log segments if a
  // snapshot, restore or creation was under way.
  Task<absl::Status> Collect();

 private:
  // Those of the writers of `segments` that may be alive, and perhaps other servers.
  Task<absl::StatusOr<Servers>> MayBeAlive(const std::vector<std::string>& segments);
  // Gives whether sharing overlapped it.
  Task<absl::StatusOr<bool>> Mark(Marks& marks);
  Task<absl::Status> MarkSnapshots(const client::Directory& directory, Marks& marks);

  client::Client& client_;
  files::Client& files_;
  const Roster& roster_;
  std::map<std::string, std::vector<std::string>> needs_;  // By manifest, which never changes.
};

}  // namespace tabletop::master
