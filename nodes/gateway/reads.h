// The Data API's reads.
#pragma once

#include "nodes/gateway/context.h"

namespace tabletop::gateway {

Task<absl::Status> ReadRows(const Context& context, v2::ReadRowsRequest& request);
Task<absl::Status> SampleRowKeys(const Context& context, v2::SampleRowKeysRequest& request);
Task<absl::StatusOr<v2::PingAndWarmResponse>> PingAndWarm(const Context& context, v2::PingAndWarmRequest& request);

}  // namespace tabletop::gateway
