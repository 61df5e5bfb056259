#include "nodes/client/table.h"

#include <absl/strings/ascii.h>
#include <fmt/core.h>

#include <algorithm>

#include "engine/runtime/describe.h"
#include "nodes/client/entry.h"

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
  CO_RETURN_IF_ERROR(ValidateName("table", name));
  CO_ASSIGN_OR_RETURN(Entry<TableInfo> entry, co_await ReadEntry<TableInfo>(cell, name));
  if (!entry.value || entry.value->state == TableState::kDropped) co_return NoSuch("table", name);
  if (entry.value->state == TableState::kReady) co_return *std::move(entry.value);
  co_return absl::UnavailableError(fmt::format("table {} is still being created", Quote(name)));
}

Task<absl::StatusOr<TableInfo>> ReadTableById(lock::Client& cell, TableId id, std::string_view name) {
  CO_ASSIGN_OR_RETURN(Entry<TableInfo> entry, co_await ReadEntry<TableInfo>(cell, name));
  if (!entry.value || entry.value->id != id) co_return TableInfo::Dropped(id);
  co_return *std::move(entry.value);
}

Schema IndexSchema() { return {{{.id = {1}, .name = std::string(kTabletFamily), .rule = Rule::MaxVersions(1)}}}; }

// ';' follows ':', so a table's last tablet, which has no end, sorts after its others.
std::string IndexKey(TableId table, std::string_view end) {
  return fmt::format("{:016x}{}{}", table.value, end.empty() ? ';' : ':', end);
}

KeyRange IndexRangeFrom(TableId table, std::string_view row) {
  return {IndexKey(table, KeyAfter(row)), KeyAfter(IndexKey(table, ""))};
}

absl::Status ValidateName(std::string_view kind, std::string_view name) {
  constexpr size_t kLongest = 200;
  const auto allowed = [](char c) { return absl::ascii_isalnum(c) || c == '_' || c == '-' || c == '.'; };
  if (!name.empty() && name.size() <= kLongest && std::ranges::all_of(name, allowed) && name[0] != '-' &&
      name[0] != '.') {
    return absl::OkStatus();
  }
  return absl::InvalidArgumentError(
      fmt::format("{} cannot name a {}; use 1 to {} letters, digits, '_', and (not first) '-' or '.'",
                  Quote(name.substr(0, kLongest)), kind, kLongest));
}

absl::Status NoSuch(std::string_view kind, std::string_view name) {
  return absl::NotFoundError(fmt::format("there is no {} {}", kind, Quote(name)));
}

}  // namespace tabletop::client
