// The Data API's writes.
#pragma once

#include "nodes/gateway/context.h"

namespace tabletop::gateway {

Task<absl::StatusOr<v2::MutateRowResponse>> MutateRow(const Context& context, v2::MutateRowRequest& request);
Task<absl::Status> MutateRows(const Context& context, v2::MutateRowsRequest& request);
Task<absl::StatusOr<v2::CheckAndMutateRowResponse>> CheckAndMutateRow(const Context& context,
                                                                      v2::CheckAndMutateRowRequest& request);
Task<absl::StatusOr<v2::ReadModifyWriteRowResponse>> ReadModifyWriteRow(const Context& context,
                                                                        v2::ReadModifyWriteRowRequest& request);

}  // namespace tabletop::gateway
