#pragma once

#include <vector>

#include "nodes/client/entry.h"
#include "nodes/client/snapshot.h"
#include "nodes/client/table.h"

namespace tabletop::client {

// The entries of all tables and snapshots as of one instant, each kind sorted by name.
struct Directory {
  std::vector<Entry<TableInfo>> tables;
  std::vector<Entry<SnapshotInfo>> snapshots;
};

Task<absl::StatusOr<Directory>> ReadDirectory(lock::Client& cell);

}  // namespace tabletop::client
