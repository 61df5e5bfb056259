#pragma once

#include <set>
#include <vector>

#include "nodes/files/master/fleet.h"
#include "nodes/files/master/namespace.h"
#include "nodes/files/master/placement.h"

namespace tabletop::files {

// Seals open chunks without their writers' help.
class Sealer {
 public:
  Sealer(rpc::Endpoint& endpoint, const Settings& settings, const Namespace& names, Fleet& fleet, Commit commit);

  // Makes one try, or waits for the one that is under way. On OK the chunk is no longer open, and kept every append
  // that was or will be acknowledged. DATA_LOSS if two of its replicas are lost or damaged.
  Task<absl::Status> Seal(ChunkId chunk);

 private:
  struct Witness {
    Server server;
    ByteCount length = 0;
  };

  Task<absl::Status> Try(ChunkId chunk);
  Task<absl::StatusOr<std::vector<Witness>>> HearFromTwo(ChunkId chunk);
  Task<> Fence(Server replica, ChunkId chunk, std::vector<Witness>& witnesses);
  Task<absl::Status> MakeDurableOnTwo(ChunkId chunk, Contents contents, const std::vector<Witness>& witnesses);
  Task<> CopyToOne(const CopyChunk& order, std::vector<Server>& untried, size_t& copies);

  rpc::Endpoint& endpoint_;
  Env& env_;
  const Settings& settings_;
  const Namespace& names_;
  Fleet& fleet_;
  Commit commit_;
  std::set<ChunkId> under_way_;
  Signal try_ended_;
};

}  // namespace tabletop::files
