#include "nodes/gateway/instances.h"

#include <set>

#include "nodes/gateway/statuses.h"
#include "nodes/gateway/tables.h"

namespace tabletop::gateway {
namespace {

absl::StatusOr<admin::Instance> InstanceNamed(const std::string& name) {
  ASSIGN_OR_RETURN(const std::string_view id, InstanceIdOf(name));
  admin::Instance instance;
  instance.set_name(name);
  instance.set_display_name(std::string(id));
  instance.set_state(admin::Instance::READY);
  instance.set_type(admin::Instance::PRODUCTION);
  return instance;
}

absl::StatusOr<admin::Cluster> ClusterNamed(const std::string& name) {
  RETURN_IF_ERROR(MemberIdOf(name, "clusters").status());
  admin::Cluster cluster;
  cluster.set_name(name);
  cluster.set_location(fmt::format("{}/locations/{}", name.substr(0, name.rfind("/instances/")), kHome));
  cluster.set_state(admin::Cluster::READY);
  cluster.set_default_storage_type(admin::SSD);
  return cluster;
}

absl::StatusOr<admin::AppProfile> AppProfileNamed(const std::string& name) {
  RETURN_IF_ERROR(MemberIdOf(name, "appProfiles").status());
  admin::AppProfile profile;
  profile.set_name(name);
  profile.mutable_single_cluster_routing()->set_cluster_id(std::string(kHome));
  profile.mutable_single_cluster_routing()->set_allow_transactional_writes(true);
  return profile;
}

absl::Status CheckDeletable(const client::TableInfo& table, const std::string& id, std::string_view principal) {
  if (!table.administrators.Admits(principal)) {
    return absl::PermissionDeniedError(fmt::format("{} is no administrator of table {}", Cite(principal), Cite(id)));
  }
  if (!table.deletion_protected) return absl::OkStatus();
  return absl::FailedPreconditionError(
      fmt::format("table {} is protected against deletion; turn that off first", Cite(id)));
}

}  // namespace

Task<absl::StatusOr<Operation>> CreateInstance(const Context& /*context*/, admin::CreateInstanceRequest& request) {
  CO_ASSIGN_OR_RETURN(const auto instance, InstanceNamed(request.parent() + "/instances/" + request.instance_id()));
  admin::CreateInstanceMetadata metadata;
  *metadata.mutable_original_request() = request;
  co_return Finished(instance.name(), metadata, instance);
}

Task<absl::StatusOr<admin::Instance>> GetInstance(const Context& /*context*/, admin::GetInstanceRequest& request) {
  co_return InstanceNamed(request.name());
}

Task<absl::StatusOr<admin::ListInstancesResponse>> ListInstances(const Context& context,
                                                                 admin::ListInstancesRequest& request) {
  CO_RETURN_IF_ERROR(ProjectIdOf(request.parent()).status());
  CO_ASSIGN_OR_RETURN(const std::vector<TablePath> paths, co_await AllTables(context));
  const std::string prefix = request.parent() + "/";
  std::set<std::string> names;
  for (const TablePath& path : paths) {
    if (path.instance.starts_with(prefix)) names.insert(path.instance);
  }
  admin::ListInstancesResponse response;
  for (const std::string& name : names) {
    CO_ASSIGN_OR_RETURN(*response.add_instances(), InstanceNamed(name));
  }
  co_return response;
}

Task<absl::StatusOr<Nothing>> DeleteInstance(const Context& context, admin::DeleteInstanceRequest& request) {
  CO_RETURN_IF_ERROR(InstanceIdOf(request.name()).status());
  CO_ASSIGN_OR_RETURN(std::vector<TablePath> paths, co_await AllTables(context));
  std::erase_if(paths, [&](const TablePath& path) { return path.instance != request.name(); });
  for (const TablePath& path : paths) {
    CO_ASSIGN_OR_RETURN(const client::TableInfo table, co_await context.Describe(*StoredName(path.name())));
    CO_RETURN_IF_ERROR(CheckDeletable(table, path.id, context.client.principal()));
  }
  for (const TablePath& path : paths) {
    admin::DeleteTableRequest deletion;
    deletion.set_name(path.name());
    CO_RETURN_IF_ERROR((co_await DeleteTable(context, deletion)).status());
  }
  co_return Nothing();
}

Task<absl::StatusOr<admin::Cluster>> GetCluster(const Context& /*context*/, admin::GetClusterRequest& request) {
  co_return ClusterNamed(request.name());
}

Task<absl::StatusOr<admin::ListClustersResponse>> ListClusters(const Context& /*context*/,
                                                               admin::ListClustersRequest& request) {
  admin::ListClustersResponse response;
  CO_ASSIGN_OR_RETURN(*response.add_clusters(), ClusterNamed(fmt::format("{}/clusters/{}", request.parent(), kHome)));
  co_return response;
}

Task<absl::StatusOr<admin::AppProfile>> GetAppProfile(const Context& /*context*/,
                                                      admin::GetAppProfileRequest& request) {
  co_return AppProfileNamed(request.name());
}

Task<absl::StatusOr<admin::ListAppProfilesResponse>> ListAppProfiles(const Context& /*context*/,
                                                                     admin::ListAppProfilesRequest& request) {
  admin::ListAppProfilesResponse response;
  CO_ASSIGN_OR_RETURN(*response.add_app_profiles(), AppProfileNamed(request.parent() + "/appProfiles/default"));
  co_return response;
}

}  // namespace tabletop::gateway
