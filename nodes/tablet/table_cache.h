#pragma once

#include <map>
#include <memory>
#include <string_view>

#include "engine/rpc/service.h"
#include "nodes/client/table.h"

namespace tabletop::tablet {

// A server's copies of its tables' schemas and access lists. It never polls: before an alteration or a drop returns,
// the master has brought the new version here, or has seen this server's lock gone.
//
// So judge each request, writes included, by what Cached gives at that moment, and only while the lease holds.
class TableCache {
 public:
  // Never changed; a new version is a new object. One whose state is kDropped is the last, and has no families.
  using Table = std::shared_ptr<const client::TableInfo>;

  TableCache(rpc::Endpoint& endpoint, lock::Client& cell);

  // Reads a user's table afresh, for a tablet's last owner may have acted on a version that is still on its way here.
  // An error means only that the lock cell is out of reach. `name` is the one in the table's descriptors.
  Task<absl::StatusOr<Table>> Get(TableId table, std::string_view name);
  // Null until Get has succeeded for the table, and never afterwards.
  Table Cached(TableId table) const;
  // Waits for a version later than `seen`, which came from this cache.
  Task<Table> Changed(Table seen);

 private:
  void Learn(client::TableInfo table);

  lock::Client& cell_;
  std::map<TableId, Table> tables_;  // Null while it is first being read.
  Signal changed_;
  rpc::Service service_;
};

}  // namespace tabletop::tablet
