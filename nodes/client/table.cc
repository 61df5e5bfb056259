#include "nodes/client/table.h"

#include <absl/strings/ascii.h>
#include <fmt/core.h>

#include <algorithm>

#include "engine/runtime/describe.h"
#include "nodes/client/paths.h"

namespace tabletop::client {

bool Allows(const TableInfo& table, std::string_view principal, FamilyId family, Access access) {
  const auto lists = table.access.find(family);
  if (lists == table.access.end()) return true;
  return (access == Access::kRead ? lists->second.readers : lists->second.writers).Admits(principal);
}

absl::Status CheckAccess(const TableInfo& table, std::string_view principal, const Family& family, Access access) {
  if (Allows(table, principal, family.id, access)) return absl::OkStatus();
  return absl::PermissionDeniedError(
      fmt::format("{} is not among the {} of column family {}; an administrator of the table can change that list",
                  Quote(principal), access == Access::kRead ? "readers" : "writers", Quote(family.name)));
}

Task<absl::StatusOr<TableInfo>> ReadTable(lock::Client& cell, std::string_view name) {
  CO_RETURN_IF_ERROR(ValidateTableName(name));
  const absl::StatusOr<lock::Node> file = co_await cell.Read(TableFile(name));
  if (absl::IsNotFound(file.status())) co_return absl::NotFoundError(fmt::format("there is no table {}", Quote(name)));
  CO_RETURN_IF_ERROR(file.status());
  co_return Decode<TableInfo>(file->contents);
}

Task<absl::StatusOr<TableInfo>> ReadTableById(lock::Client& cell, TableId id, std::string_view name) {
  absl::StatusOr<TableInfo> table = co_await ReadTable(cell, name);
  if (table.ok() ? table->id != id : absl::IsNotFound(table.status())) co_return TableInfo::Dropped(id);
  co_return table;
}

Schema IndexSchema() { return {{{.id = {1}, .name = std::string(kTabletFamily), .max_versions = 1}}}; }

// ';' follows ':', so a table's last tablet, which has no end, sorts after its others.
std::string IndexKey(TableId table, std::string_view end) {
  return fmt::format("{:016x}{}{}", table.value, end.empty() ? ';' : ':', end);
}

KeyRange IndexRangeFrom(TableId table, std::string_view row) {
  return {IndexKey(table, KeyAfter(row)), KeyAfter(IndexKey(table, ""))};
}

absl::Status ValidateTableName(std::string_view name) {
  constexpr size_t kLongest = 200;
  const auto allowed = [](char c) { return absl::ascii_isalnum(c) || c == '_' || c == '-' || c == '.'; };
  if (!name.empty() && name.size() <= kLongest && std::ranges::all_of(name, allowed) && name[0] != '-' &&
      name[0] != '.') {
    return absl::OkStatus();
  }
  return absl::InvalidArgumentError(
      fmt::format("{} cannot name a table; use 1 to {} letters, digits, '_', and (not first) '-' or '.'",
                  Quote(name.substr(0, kLongest)), kLongest));
}

}  // namespace tabletop::client
