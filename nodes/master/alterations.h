// What an administrator's request makes of a table. An error leaves nothing changed, and says why.
#pragma once

#include <string_view>
#include <vector>

#include "nodes/client/admin_messages.h"

namespace tabletop::master {

// The first version of a table, which is still to be given its tablets.
absl::StatusOr<client::TableInfo> PlanTable(TableId id, const client::TableSpec& spec);

// The next version.
absl::StatusOr<client::TableInfo> AlterTable(client::TableInfo table,
                                             const std::vector<client::Alteration>& alterations);

// INVALID_ARGUMENT unless it is a sound list that admits somebody.
absl::Status ValidateAdministrators(const client::AccessList& administrators);
// PERMISSION_DENIED unless `principal` is among the table's administrators. `name` is its own, or its snapshot's.
absl::Status CheckAdministrator(const client::TableInfo& table, std::string_view principal, std::string_view name);
absl::Status CheckUnprotected(const client::TableInfo& table);

}  // namespace tabletop::master
