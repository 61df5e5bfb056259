// cluster.toml, which docs/deploying.md describes. Each error starts with the file and line at fault.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "engine/document/document.h"
#include "nodes/host/deployment/cluster.h"

namespace tabletop::deployment {

// Of cluster files, and of the layout of data directories.
inline constexpr int64_t kFormat = 1;

// FAILED_PRECONDITION if the document's `format` is newer than kFormat.
absl::Status CheckFormat(const document::Node& root);

// The id and the seats may be missing, as they are before `tabletopd init`. Overrides are of settings and `log_level`.
absl::StatusOr<Cluster> ParseCluster(std::string_view text, const std::string& path,
                                     const std::vector<std::string>& overrides = {});
absl::Status CheckOverrides(const std::vector<std::string>& overrides);
absl::StatusOr<std::string> ReadClusterFile(const std::string& path);
// Reads the file of a cluster that has been created.
absl::StatusOr<Cluster> LoadCluster(const std::string& path, const std::vector<std::string>& overrides = {});

// These give TOML that ParseCluster reads back.
std::string FormatCluster(Cluster cluster);
std::string FormatMachine(Machine machine);
std::string FormatNames(const std::vector<std::string>& names);

// "lock_cell" or "file_masters".
constexpr std::string_view SeatsKey(Job job) { return job == Job::kLock ? "lock_cell" : "file_masters"; }
absl::StatusOr<rpc::ClusterId> ParseId(const document::Node& node);
// One of the jobs that a machine's `roles` may list, or with `seats_too`, any that `node --role` runs.
absl::StatusOr<Job> ParseJob(std::string_view name, bool seats_too);

}  // namespace tabletop::deployment
