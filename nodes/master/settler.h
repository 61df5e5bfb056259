#pragma once

#include <functional>
#include <string>

#include "nodes/client/catalog.h"
#include "nodes/files/client/client.h"
#include "nodes/master/jobs.h"
#include "nodes/master/registry.h"
#include "nodes/master/table_roll.h"

namespace tabletop::master {

// Finishes changes that are committed in the directory. It works from the entry alone, and ends by storing it as
// settled, on condition that it has not changed. So any master may do this, any number of times, or two at once.
class Settler {
 public:
  using TableEntry = client::Entry<client::TableInfo>;
  using SnapshotEntry = client::Entry<client::SnapshotInfo>;

  // It writes manifests as `writer`, and calls `on_new_tablet` with each tablet that it adds.
  Settler(client::Client& client, files::Client& files, files::WriterId writer, Registry& registry, Jobs& jobs,
          TableRoll& roll, std::function<void(client::Descriptor)> on_new_tablet);

  // Takes an unsettled entry one step on. Any error is UNAVAILABLE: read the entry again, and retry.
  Task<absl::Status> Settle(const TableEntry& entry);
  Task<absl::Status> Settle(const SnapshotEntry& entry);

  // Adds the first tablets of the root and METADATA. For all but a cluster's first master, they are there already.
  Task<> CreateSystemTables();

 private:
  Task<absl::Status> Run(std::string_view doing, std::string_view name, uint64_t generation, Task<absl::Status> work);

  Task<absl::Status> Build(TableEntry entry);
  Task<absl::StatusOr<std::vector<client::Descriptor>>> FirstTablets(const client::Origin& origin);
  Task<> AddTablet(TableId table, std::string_view name, client::Descriptor source);

  Task<absl::Status> Announce(TableEntry entry);
  Task<> Refresh(client::Server server, const client::TableInfo& table);

  Task<absl::Status> Take(SnapshotEntry entry);

  client::Client& client_;
  Env& env_;
  lock::Client& cell_;
  client::Catalog catalog_;
  files::Client& files_;
  files::WriterId writer_;
  Registry& registry_;
  Jobs& jobs_;
  TableRoll& roll_;
  std::function<void(client::Descriptor)> on_new_tablet_;
};

}  // namespace tabletop::master
