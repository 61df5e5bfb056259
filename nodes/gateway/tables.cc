#include "nodes/gateway/tables.h"

#include <absl/strings/numbers.h>

#include <algorithm>

#include "nodes/gateway/families.h"
#include "nodes/gateway/row_keys.h"
#include "nodes/gateway/statuses.h"
#include "nodes/replication/progress.h"

namespace tabletop::gateway {
namespace {

using admin::Table;

constexpr size_t kLongestTableId = 50;
constexpr auto kMicrosGranularity = static_cast<Table::TimestampGranularity>(2);  // Newer than the pinned definitions.
// For a client that gives no deadline. The rows are deleted one by one.
constexpr Duration kDropRowsPatience = 24h;

absl::StatusOr<client::TableSpec> ToSpec(const admin::CreateTableRequest& request) {
  const Table& table = request.table();
  if (request.table_id().size() > kLongestTableId) {
    return Invalid("the table's id has {} characters; the limit is {}", request.table_id().size(), kLongestTableId);
  }
  if (table.has_change_stream_config() || table.has_automated_backup_policy() || table.has_tiered_storage_config() ||
      table.has_row_key_schema()) {
    return absl::UnimplementedError("Tabletop has no change streams, automated backups, tiers or row key schemas");
  }
  if (!Table::TimestampGranularity_IsValid(table.granularity()) && table.granularity() != kMicrosGranularity) {
    return Invalid("the granularity is unknown; choose MILLIS or MICROS");
  }
  client::TableSpec spec{.deletion_protected = table.deletion_protection()};
  SetGranularity(spec, table.granularity() == kMicrosGranularity ? kMicros : kMillis);
  for (const auto& [name, family] : table.column_families()) {
    ASSIGN_OR_RETURN(spec.families.emplace_back(), ToFamily(name, family));
  }
  std::ranges::sort(spec.families, {}, &Family::name);  // A protobuf map has no order.
  for (const auto& split : request.initial_splits()) {
    if (split.key().empty()) continue;  // The first tablet starts there anyway.
    RETURN_IF_ERROR(CheckRowKey(split.key()));
    spec.splits.push_back(split.key());
  }
  return spec;
}

// By default, the SCHEMA_VIEW.
Task<absl::StatusOr<Table>> View(const Context& context, const std::string& name, Table::View view = {}) {
  CO_ASSIGN_OR_RETURN(const std::string stored, StoredName(name));
  CO_ASSIGN_OR_RETURN(const client::TableInfo info, co_await context.Describe(stored));
  Table table;
  table.set_name(name);
  if (view == Table::VIEW_UNSPECIFIED || view == Table::SCHEMA_VIEW || view == Table::FULL) {
    for (const Family& family : info.schema.families) (*table.mutable_column_families())[family.name] = ToProto(family);
    table.set_granularity(GranularityOf(info) == kMicros ? kMicrosGranularity : Table::MILLIS);
    table.set_deletion_protection(info.deletion_protected);
  }
  if (view == Table::REPLICATION_VIEW || view == Table::FULL) {
    (*table.mutable_cluster_states())[std::string(kHome)].set_replication_state(Table::ClusterState::READY);
  }
  co_return table;
}

// The change has been made, so failing to describe it must not invite a second try.
Task<absl::StatusOr<Table>> ViewAfterChange(const Context& context, const std::string& name) {
  absl::StatusOr<Table> table = co_await View(context, name);
  if (table.ok()) co_return table;
  co_return absl::UnknownError(fmt::format("the change was made, but then: {}", MessageOf(table.status())));
}

// A token is this, and for a replicated table a replication::Mark. So it is good for one table, under one pairing.
std::string TokenPrefix(const std::string& stored, const client::TableInfo& info) {
  if (!info.peer) return fmt::format("{}@{}", stored, info.id.value);
  return fmt::format("{}@{}/{}/", stored, info.id.value, info.peer->site);
}

}  // namespace

Task<absl::StatusOr<Table>> CreateTable(const Context& context, admin::CreateTableRequest& request) {
  const std::string name = TablePath{request.parent(), request.table_id()}.name();
  CO_ASSIGN_OR_RETURN(const std::string stored, StoredName(name));
  CO_ASSIGN_OR_RETURN(client::TableSpec spec, ToSpec(request));
  context.call.MarkUnrepeatable();
  CO_RETURN_IF_ERROR(
      co_await client::Admin(context.client).CreateTable(stored, std::move(spec), context.call.Deadline()));
  context.granularities.Forget(stored);
  co_return co_await ViewAfterChange(context, name);
}

Task<absl::StatusOr<Table>> GetTable(const Context& context, admin::GetTableRequest& request) {
  return View(context, request.name(), request.view());
}

Task<absl::StatusOr<std::vector<TablePath>>> AllTables(const Context& context) {
  CO_ASSIGN_OR_RETURN(const auto names, co_await client::Admin(context.client).ListTables(context.call.Deadline()));
  std::vector<TablePath> paths;
  for (const std::string& stored : names) {
    if (std::optional<TablePath> path = PathOf(stored)) paths.push_back(*std::move(path));
  }
  std::ranges::sort(paths, {}, &TablePath::id);
  co_return paths;
}

// A page's token is the id of the last table before it.
Task<absl::StatusOr<admin::ListTablesResponse>> ListTables(const Context& context, admin::ListTablesRequest& request) {
  CO_RETURN_IF_ERROR(InstanceIdOf(request.parent()).status());
  if (request.page_size() < 0) co_return Invalid("page_size is {}; give 0 for all, or more", request.page_size());
  CO_ASSIGN_OR_RETURN(std::vector<TablePath> paths, co_await AllTables(context));
  std::erase_if(paths,
                [&](const auto& path) { return path.instance != request.parent() || path.id <= request.page_token(); });

  admin::ListTablesResponse response;
  if (request.page_size() > 0 && std::ssize(paths) > request.page_size()) {
    paths.resize(request.page_size());
    response.set_next_page_token(paths.back().id);
  }
  for (const TablePath& path : paths) {
    if (request.view() == Table::VIEW_UNSPECIFIED || request.view() == Table::NAME_ONLY) {
      response.add_tables()->set_name(path.name());
    } else if (auto table = co_await View(context, path.name(), request.view()); !absl::IsNotFound(table.status())) {
      CO_ASSIGN_OR_RETURN(*response.add_tables(), std::move(table));
    }
  }
  co_return response;
}

Task<absl::StatusOr<Operation>> UpdateTable(const Context& context, admin::UpdateTableRequest& request) {
  const std::string& name = request.table().name();
  CO_ASSIGN_OR_RETURN(const std::string stored, StoredName(name));
  if (request.update_mask().paths().empty()) co_return Invalid("update_mask is empty; name the fields to update");
  for (const std::string& path : request.update_mask().paths()) {
    if (Table::descriptor()->FindFieldByName(path.substr(0, path.find('.'))) == nullptr) {
      co_return Invalid("update_mask has {}, which is no field of a table", Cite(path));
    }
    if (path != "deletion_protection") {
      co_return absl::UnimplementedError(fmt::format("UpdateTable sets only deletion_protection, not {}", Cite(path)));
    }
  }
  const client::SetProtection protection{request.table().deletion_protection()};
  CO_RETURN_IF_ERROR(co_await client::Admin(context.client).AlterTable(stored, {protection}, context.call.Deadline()));
  CO_ASSIGN_OR_RETURN(const Table table, co_await ViewAfterChange(context, name));
  admin::UpdateTableMetadata metadata;
  metadata.set_name(name);
  co_return Finished(name, metadata, table);
}

Task<absl::StatusOr<Nothing>> DeleteTable(const Context& context, admin::DeleteTableRequest& request) {
  CO_ASSIGN_OR_RETURN(const std::string stored, StoredName(request.name()));
  context.call.MarkUnrepeatable();
  CO_RETURN_IF_ERROR(co_await client::Admin(context.client).DropTable(stored, context.call.Deadline()));
  context.granularities.Forget(stored);
  co_return Nothing();
}

Task<absl::StatusOr<Table>> ModifyColumnFamilies(const Context& context, admin::ModifyColumnFamiliesRequest& request) {
  CO_ASSIGN_OR_RETURN(const std::string stored, StoredName(request.name()));
  CO_ASSIGN_OR_RETURN(const client::TableInfo info, co_await context.Describe(stored));
  CO_ASSIGN_OR_RETURN(auto alterations, ToAlterations(request, info.schema));
  context.call.MarkUnrepeatable();
  CO_RETURN_IF_ERROR(
      co_await client::Admin(context.client).AlterTable(stored, std::move(alterations), context.call.Deadline()));
  co_return co_await ViewAfterChange(context, request.name());
}

Task<absl::StatusOr<Nothing>> DropRowRange(const Context& context, admin::DropRowRangeRequest& request) {
  CO_ASSIGN_OR_RETURN(const std::string stored, StoredName(request.name()));
  const Time deadline = context.call.Deadline(kDropRowsPatience);
  if (request.has_row_key_prefix()) {
    CO_RETURN_IF_ERROR(co_await context.client.DeletePrefix(stored, request.row_key_prefix(), deadline));
  } else if (request.delete_all_data_from_table()) {
    CO_RETURN_IF_ERROR(co_await context.client.DeleteRange(stored, {}, deadline));
  } else if (request.has_delete_all_data_from_table()) {
    CO_RETURN_IF_ERROR((co_await context.Describe(stored)).status());
  } else {
    co_return Invalid("say which rows to drop, with row_key_prefix or delete_all_data_from_table");
  }
  co_return Nothing();
}

Task<absl::StatusOr<admin::GenerateConsistencyTokenResponse>> GenerateConsistencyToken(
    const Context& context, admin::GenerateConsistencyTokenRequest& request) {
  admin::GenerateConsistencyTokenResponse response;
  CO_ASSIGN_OR_RETURN(const std::string stored, StoredName(request.name()));
  CO_ASSIGN_OR_RETURN(const client::TableInfo info, co_await context.Describe(stored));
  response.set_consistency_token(TokenPrefix(stored, info));
  if (!info.peer) co_return response;
  CO_ASSIGN_OR_RETURN(const uint64_t mark,
                      co_await replication::Mark(context.client, stored, info.peer->link, context.call.Deadline()));
  response.mutable_consistency_token()->append(std::to_string(mark));
  co_return response;
}

Task<absl::StatusOr<admin::CheckConsistencyResponse>> CheckConsistency(const Context& context,
                                                                       admin::CheckConsistencyRequest& request) {
  CO_ASSIGN_OR_RETURN(const std::string stored, StoredName(request.name()));
  CO_ASSIGN_OR_RETURN(const client::TableInfo info, co_await context.Describe(stored));
  const std::string& token = request.consistency_token();
  const std::string prefix = TokenPrefix(stored, info);
  uint64_t mark = 0;
  if (!token.starts_with(prefix) ||
      (info.peer ? !absl::SimpleAtoi(token.substr(prefix.size()), &mark) : token != prefix)) {
    co_return Invalid("the token is not this table's, or replication has since started or stopped; generate another");
  }
  admin::CheckConsistencyResponse response;
  response.set_consistent(true);
  if (!info.peer) co_return response;
  CO_ASSIGN_OR_RETURN(const replication::Progress progress,
                      co_await replication::Measure(context.client, stored, info.peer->link, context.call.Deadline()));
  response.set_consistent(progress.Passed(mark));
  co_return response;
}

}  // namespace tabletop::gateway
