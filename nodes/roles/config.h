#pragma once

#include <string>
#include <vector>

#include "engine/rpc/frame.h"
#include "nodes/roles/settings.h"

namespace tabletop::client {
struct Config;
}

namespace tabletop::roles {

// What every process of one cluster is told.
struct ClusterConfig {
  rpc::ClusterId id;
  // Names for Env::Resolve, by seat.
  std::vector<std::string> lock_cell;
  std::vector<std::string> file_masters;
  Settings settings;

  client::Config ForClient() const;
};

}  // namespace tabletop::roles
