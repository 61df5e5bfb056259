#pragma once

#include "engine/storage/block_cache.h"
#include "engine/storage/settings.h"
#include "nodes/client/catalog.h"
#include "nodes/lock/client/session.h"
#include "nodes/tablet/commit_log.h"

namespace tabletop::tablet {

// What all the tablets on one server share.
struct Context {
  Env& env;
  const Settings& settings;
  const storage::Settings& storage;
  lock::Client& cell;
  lock::Session& session;
  files::Client& files;
  client::Catalog& catalog;
  storage::BlockCache& cache;
  CommitLog& system_log;
  CommitLog& user_log;

  client::ServerId server() const { return session.id(); }
  CommitLog& LogOf(TableId table) const { return client::LogOf(server(), table).system ? system_log : user_log; }
};

}  // namespace tabletop::tablet
