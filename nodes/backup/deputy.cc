#include "nodes/backup/deputy.h"

#include <fmt/core.h>

namespace tabletop::backup {
namespace {

constexpr size_t kDigits = 16;

}  // namespace

client::Client& Deputy::ClientFor(const client::TableInfo& table) {
  client::Config config = cluster_.config;
  if (!table.administrators.principals.empty()) config.principal = *table.administrators.principals.begin();
  return clients_.try_emplace(config.principal, cluster_.endpoint, config).first->second;
}

std::string Deputy::NewSnapshotName() {
  return fmt::format("{}{:0{}x}", prefix_, cluster_.endpoint.env().random().Next(), kDigits);
}

Task<absl::StatusOr<std::vector<std::string>>> Deputy::DeleteSnapshots() {
  std::vector<std::string> manifests;
  client::Admin anyone = AdminFor();
  CO_ASSIGN_OR_RETURN(const auto snapshots, co_await anyone.ListSnapshots(Soon()));
  for (const auto& [name, snapshot] : snapshots) {
    if (!name.starts_with(prefix_) || name.size() != prefix_.size() + kDigits) continue;
    client::Admin admin = AdminFor(snapshot.table);
    const absl::Status status = co_await admin.DeleteSnapshot(name, Eventually());
    if (!absl::IsNotFound(status)) CO_RETURN_IF_ERROR(status);
    manifests.push_back(snapshot.manifest);
  }
  co_return manifests;
}

}  // namespace tabletop::backup
