#include "nodes/tablet/table_cache.h"

#include "nodes/client/admin_messages.h"

namespace tabletop::tablet {

TableCache::TableCache(rpc::Endpoint& endpoint, lock::Client& cell)
    : cell_(cell), changed_(endpoint.env()), service_(endpoint) {
  for (const TableId index : {client::kRootTable, client::kMetadataTable}) {
    Learn({.id = index, .state = client::TableState::kReady, .schema = client::IndexSchema()});
  }
  // A table that nobody here has asked for will be read, if ever, after the change was stored.
  service_.Serve<client::RefreshTableRequest>([this](client::RefreshTableRequest request) -> absl::StatusOr<Empty> {
    if (tables_.contains(request.table.id)) Learn(std::move(request.table));
    return Empty{};
  });
}

Task<absl::StatusOr<TableCache::Table>> TableCache::Get(TableId table, std::string_view name) {
  if (client::LevelOf(table) == client::Level::kUser) {
    tables_.try_emplace(table);
    CO_ASSIGN_OR_RETURN(client::TableInfo read, co_await client::ReadTableById(cell_, table, name));
    Learn(std::move(read));
  }
  co_return tables_[table];
}

TableCache::Table TableCache::Cached(TableId table) const {
  const auto found = tables_.find(table);
  return found == tables_.end() ? nullptr : found->second;
}

Task<TableCache::Table> TableCache::Changed(Table seen) {
  while (Cached(seen->id) == seen) co_await changed_.Next();
  co_return Cached(seen->id);
}

void TableCache::Learn(client::TableInfo table) {
  Table& known = tables_[table.id];
  if (known != nullptr && known->version >= table.version) return;
  known = std::make_shared<const client::TableInfo>(std::move(table));
  changed_.NotifyAll();
}

}  // namespace tabletop::tablet
