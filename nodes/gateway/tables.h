// The Table Admin API.
#pragma once

#include <vector>

#include "nodes/gateway/context.h"
#include "nodes/gateway/names.h"

namespace tabletop::gateway {

Task<absl::StatusOr<admin::Table>> CreateTable(const Context& context, admin::CreateTableRequest& request);
Task<absl::StatusOr<admin::Table>> GetTable(const Context& context, admin::GetTableRequest& request);
Task<absl::StatusOr<admin::ListTablesResponse>> ListTables(const Context& context, admin::ListTablesRequest& request);
Task<absl::StatusOr<Operation>> UpdateTable(const Context& context, admin::UpdateTableRequest& request);
Task<absl::StatusOr<Nothing>> DeleteTable(const Context& context, admin::DeleteTableRequest& request);
Task<absl::StatusOr<admin::Table>> ModifyColumnFamilies(const Context& context,
                                                        admin::ModifyColumnFamiliesRequest& request);
Task<absl::StatusOr<Nothing>> DropRowRange(const Context& context, admin::DropRowRangeRequest& request);
Task<absl::StatusOr<admin::GenerateConsistencyTokenResponse>> GenerateConsistencyToken(
    const Context& context, admin::GenerateConsistencyTokenRequest& request);
Task<absl::StatusOr<admin::CheckConsistencyResponse>> CheckConsistency(const Context& context,
                                                                       admin::CheckConsistencyRequest& request);

// The tables of every instance, sorted by id.
Task<absl::StatusOr<std::vector<TablePath>>> AllTables(const Context& context);

}  // namespace tabletop::gateway
