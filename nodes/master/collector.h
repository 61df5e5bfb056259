#pragma once

#include <map>
#include <string>
#include <vector>

#include "nodes/client/client.h"
#include "nodes/files/client/client.h"
#include "nodes/master/marks.h"

namespace tabletop::master {

// Removes the SSTables, manifests and log segments that no tablet or snapshot needs. Nothing else ever removes a file.
class Collector {
 public:
  Collector(client::Client& client, files::Client& files) : client_(client), files_(files) {}

  // One round. It removes nothing unless it could read every descriptor and manifest, and only log segments if a
  // snapshot, restore or creation was under way.
  Task<absl::Status> Collect();

 private:
  // Gives whether sharing overlapped it.
  Task<absl::StatusOr<bool>> Mark(Marks& marks);
  Task<absl::Status> MarkSnapshots(const client::Directory& directory, Marks& marks);

  client::Client& client_;
  files::Client& files_;
  std::map<std::string, std::vector<std::string>> needs_;  // By manifest, which never changes.
};

}  // namespace tabletop::master
