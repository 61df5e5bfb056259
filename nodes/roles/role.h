// The five programs that a cluster is made of, put together the same way for the simulator and for real machines.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "engine/runtime/env.h"
#include "nodes/roles/config.h"

namespace tabletop::roles {

enum class Role { kLock, kFileMaster, kChunkserver, kMaster, kTabletServer };

inline constexpr std::array<std::string_view, 5> kRoleNames = {"lock", "file-master", "chunkserver", "master",
                                                               "tablet-server"};

constexpr std::string_view NameOf(Role role) { return kRoleNames[static_cast<size_t>(role)]; }

// What one process is told about itself.
struct NodeConfig {
  Role role = Role::kTabletServer;
  Location location;
  uint32_t seat = 0;  // Of a lock replica or a file master, spare or not: its place in the cluster's list of them.
};

// Prepares the node's disk for a new cluster. Do it once in the cluster's life, and never for a replaced disk or a
// machine that is added later.
Task<absl::Status> Format(Env& env, ClusterConfig cluster, NodeConfig node);

// Runs the node until it is asked to stop or has to start afresh.
Task<> Run(Env& env, ClusterConfig cluster, NodeConfig node);

}  // namespace tabletop::roles
