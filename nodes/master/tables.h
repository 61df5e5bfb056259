#pragma once

#include <functional>
#include <map>
#include <string>

#include "engine/rpc/service.h"
#include "nodes/client/catalog.h"

namespace tabletop::master {

using Tables = std::map<std::string, client::TableInfo>;

// Users' tables, by name.
Task<absl::StatusOr<Tables>> ListTables(lock::Client& cell);

// Creates tables. A table exists from the moment its file is in the lock cell; adding its tablets' rows and marking
// it ready can be repeated, and a master that finds them undone does them.
class TableMaker {
 public:
  // `on_new_tablets` is called when there are tablets to assign.
  TableMaker(rpc::Endpoint& endpoint, client::Client& client, std::function<void()> on_new_tablets);

 private:
  Task<> CreateSystemTables();
  Task<> FinishTables();
  Task<absl::Status> FinishUnready();
  Task<absl::StatusOr<Empty>> OnCreate(client::CreateTableRequest request);
  Task<absl::StatusOr<TableId>> NextTableId();
  Task<absl::Status> Finish(const std::string& name);
  Task<> AddTablet(client::Descriptor tablet);
  client::Descriptor Fresh(TableId table, std::string_view name, KeyRange range);

  Env& env_;
  lock::Client& cell_;
  client::Catalog catalog_;
  std::function<void()> on_new_tablets_;
  Semaphore turn_{env_, 1};
  Flag unfinished_{env_};
  Scope scope_{env_};
  rpc::Service service_;
};

}  // namespace tabletop::master
