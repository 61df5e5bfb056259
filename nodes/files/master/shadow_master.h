#pragma once

#include <optional>
#include <string>
#include <vector>

#include "engine/paxos/leader_finder.h"
#include "engine/paxos/replica.h"
#include "engine/rpc/service.h"
#include "nodes/files/client/settings.h"
#include "nodes/files/master/namespace.h"

namespace tabletop::files {

// Read-only service from this replica's copy of the namespace, whoever leads, if anyone does. It polls no chunkserver:
// it sends readers to where a chunk was written, and asks around only for one that has moved.
class ShadowMaster {
 public:
  ShadowMaster(rpc::Endpoint& endpoint, std::vector<std::string> masters, const Settings& settings,
               const paxos::Replica& replica, const Namespace& names);

 private:
  // The leader had made no more than `changes` at `time`, by this machine's clock.
  struct Mark {
    uint64_t changes = 0;
    Time time;
  };

  Task<> KeepMarking();
  Duration Staleness();
  Task<absl::StatusOr<AskShadow::Reply>> OnAsk(const AskShadow& request);
  std::vector<Source> HomesOf(const ChunkRecord& chunk) const;
  Task<std::vector<Source>> AskAround(ChunkId chunk);
  Task<> Ask(Source chunkserver, ChunkId chunk, std::vector<Source>& holders);

  rpc::Endpoint& endpoint_;
  Env& env_;
  const Settings& settings_;
  const paxos::Replica& replica_;
  const Namespace& names_;
  paxos::LeaderFinder leader_;
  std::optional<Mark> reached_;
  std::optional<Mark> ahead_;
  Scope marking_;
  rpc::Service service_;
};

}  // namespace tabletop::files
