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
  // Names for Env::Resolve of every process that runs the role, whether it votes or waits as a spare. A group moves a
  // silent voter's vote to a spare after `paxos_replace_after`, and moves votes to keep them spread over PDUs.
  //
  // Once the cluster is formatted, names may be added, removed and reordered, and processes need not agree on them. To
  // add a machine, list it and start it, unformatted. To remove one, stop it for good, and wait for its vote to move
  // before the next. A process needs only one listed name that answers. List a few spares, not every machine.
  std::vector<std::string> lock_cell;
  std::vector<std::string> file_masters;
  Settings settings;
  // For Format: how many names, at the end of each list, start as spares. The group keeps as many voters as the rest.
  uint32_t lock_spares = 0;
  uint32_t file_master_spares = 0;

  client::Config ForClient() const;
};

}  // namespace tabletop::roles
