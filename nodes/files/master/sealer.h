#pragma once

#include <set>
#include <vector>

#include "nodes/files/master/office.h"

namespace tabletop::files {

// Seals open chunks without their writers' help.
class Sealer {
 public:
  explicit Sealer(Office& office) : office_(office), env_(office.env), try_ended_(env_) {}

  // Makes one try, or waits for the one that is under way. On OK the chunk is no longer open, and kept every append
  // that was or will be acknowledged. DATA_LOSS unless two of its replicas are left whole.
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

  Office& office_;
  Env& env_;
  std::set<ChunkId> under_way_;
  Signal try_ended_;
};

}  // namespace tabletop::files
