#include "nodes/roles/config.h"

#include "nodes/client/client.h"

namespace tabletop::roles {

client::Config ClusterConfig::ForClient() const { return {lock_cell, settings.lock, settings.client}; }

}  // namespace tabletop::roles
