#pragma once

#include <map>
#include <memory>

#include "nodes/files/chunkserver/store.h"
#include "nodes/files/client/channel.h"
#include "nodes/files/client/chunk_messages.h"

namespace tabletop::files {

// Puts many clients' records in one order, for each open chunk of records whose chain this chunkserver heads. It is
// that chunk's one writer, for as long as the master renews its lease. A chunk never has a second primary: the lease
// ends by sealing the chunk, so nothing that was acknowledged rests on a clock.
class Primary {
 public:
  Primary(Channel& channel, const Server& self, const Store& store)
      : channel_(channel), env_(channel.env()), self_(self), store_(store), holding_(env_) {}

  Task<absl::StatusOr<AppendResult>> OnAppend(const AppendRecord& request);
  Task<absl::StatusOr<ReadTail::Reply>> OnReadTail(const ReadTail& request);

 private:
  struct Lease;

  std::shared_ptr<Lease> LeaseOn(ChunkId chunk);
  Task<> Hold(std::shared_ptr<Lease> lease);
  Task<absl::Status> Renew(Lease& lease);
  Task<> RenewWhileUsed(Lease& lease);
  Task<> WriteBatches(Lease& lease);
  Task<> HandBack(Lease& lease);

  Channel& channel_;
  Env& env_;
  const Server& self_;
  const Store& store_;
  // One that has been granted stays until its chunk is known to be sealed. So a fresh grant means an empty chunk.
  std::map<ChunkId, std::shared_ptr<Lease>> leases_;
  Scope holding_;
};

}  // namespace tabletop::files
