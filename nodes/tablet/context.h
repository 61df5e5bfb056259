#pragma once

#include <array>

#include "engine/storage/cache.h"
#include "engine/storage/settings.h"
#include "nodes/client/catalog.h"
#include "nodes/lock/client/session.h"
#include "nodes/tablet/commit_log.h"
#include "nodes/tablet/table_cache.h"

namespace tabletop::tablet {

class TabletMap;

using Logs = std::array<CommitLog, client::kLevels.size()>;

// What all the tablets on one server share.
struct Context {
  Env& env;
  const Settings& settings;
  const storage::Settings& storage;
  lock::Client& cell;
  lock::Session& session;
  files::Client& files;
  client::Catalog& catalog;
  storage::Cache& cache;
  Logs& logs;
  TableCache& tables;
  TabletMap& tablets;  // Those that are open here.

  client::ServerId server() const { return session.id(); }
  CommitLog& LogOf(TableId table) const { return logs[static_cast<size_t>(client::LevelOf(table))]; }
};

}  // namespace tabletop::tablet
