#pragma once

#include "engine/rpc/service.h"
#include "nodes/tablet/tablet_map.h"

namespace tabletop::tablet {

// Passes each request about replication to the Replica of the tablet that has its row.
class ReplicationService {
 public:
  ReplicationService(rpc::Endpoint& endpoint, const TabletMap& open);

 private:
  rpc::Service service_;
};

}  // namespace tabletop::tablet
