// The Instance Admin API. An instance is only a name space for tables, so every one exists, with one cluster, and any
// app profile routes to that.
#pragma once

#include "nodes/gateway/context.h"

namespace tabletop::gateway {

Task<absl::StatusOr<Operation>> CreateInstance(const Context& context, admin::CreateInstanceRequest& request);
Task<absl::StatusOr<admin::Instance>> GetInstance(const Context& context, admin::GetInstanceRequest& request);
// Those that have tables.
Task<absl::StatusOr<admin::ListInstancesResponse>> ListInstances(const Context& context,
                                                                 admin::ListInstancesRequest& request);
// Deletes its tables, unless the caller may not delete them all.
Task<absl::StatusOr<Nothing>> DeleteInstance(const Context& context, admin::DeleteInstanceRequest& request);

Task<absl::StatusOr<admin::Cluster>> GetCluster(const Context& context, admin::GetClusterRequest& request);
Task<absl::StatusOr<admin::ListClustersResponse>> ListClusters(const Context& context,
                                                               admin::ListClustersRequest& request);
Task<absl::StatusOr<admin::AppProfile>> GetAppProfile(const Context& context, admin::GetAppProfileRequest& request);
Task<absl::StatusOr<admin::ListAppProfilesResponse>> ListAppProfiles(const Context& context,
                                                                     admin::ListAppProfilesRequest& request);

}  // namespace tabletop::gateway
