#pragma once

#include <set>

#include "engine/rpc/endpoint.h"
#include "nodes/files/chunkserver/store.h"
#include "nodes/files/client/chunk_messages.h"

namespace tabletop::files {

// Makes replicas by reading from other chunkservers, or from this one. A copy takes the old replica's place only once
// it is whole and synced.
class Copier {
 public:
  Copier(rpc::Endpoint& endpoint, Store& store, const Settings& settings)
      : endpoint_(endpoint), store_(store), settings_(settings), copy_ended_(endpoint.env()) {}

  // Orders for one chunk take turns.
  Task<absl::Status> Copy(CopyChunk order);

 private:
  Task<absl::Status> Obey(CopyChunk& order);
  Task<absl::Status> Make(CopyChunk& order, const std::string& name);
  Task<absl::StatusOr<RecordIndex>> Download(CopyChunk& order, const std::string& name);
  Task<absl::StatusOr<std::string>> Fetch(std::vector<Address>& sources, ReadChunk request);
  Wait Pace(ByteCount bytes);

  rpc::Endpoint& endpoint_;
  Store& store_;
  const Settings& settings_;
  std::set<ChunkId> under_way_;
  Signal copy_ended_;
  Time paid_until_ = Time::min();  // When `repair_rate` will have made up for what repairs have fetched.
};

}  // namespace tabletop::files
