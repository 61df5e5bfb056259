#pragma once

#include <vector>

#include "nodes/files/master/diagnosis.h"
#include "nodes/files/master/fleet.h"
#include "nodes/files/master/namespace.h"

namespace tabletop::files {

// What the parts of one term's leader share.
struct Office {
  Office(rpc::Endpoint& own_endpoint, const Settings& own_settings, const Namespace& own_names, paxos::Ballot epoch,
         Commit commit_command);

  // The chain of an open chunk, or the reported replicas of a sealed one. Nothing if it is gone.
  std::vector<Holder> HoldersOf(ChunkId chunk) const;
  // Those of them that are current, and answer.
  std::vector<Address> Readable(Holders holders) const;
  // Brings the fleet into line with the roster.
  void AlignFleet();

  rpc::Endpoint& endpoint;
  Env& env;
  const Settings& settings;
  const Namespace& names;
  const Commit commit;
  const Placement placement;
  Agenda agenda;
  Holdings holdings;
  Fleet fleet;
};

}  // namespace tabletop::files
