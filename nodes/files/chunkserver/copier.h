#pragma once

#include "engine/rpc/endpoint.h"
#include "nodes/files/chunkserver/store.h"
#include "nodes/files/client/chunk_messages.h"

namespace tabletop::files {

// Makes replicas by reading from other chunkservers, or from this one. A copy takes the old replica's place only once
// it is whole and synced.
class Copier {
 public:
  Copier(rpc::Endpoint& endpoint, Store& store, const Settings& settings)
      : endpoint_(endpoint), store_(store), settings_(settings) {}

  Task<absl::StatusOr<Empty>> Copy(CopyChunk order);

 private:
  Task<absl::StatusOr<RecordIndex>> Download(CopyChunk& order, const std::string& name);
  Task<absl::StatusOr<std::string>> Fetch(std::vector<Address>& sources, ReadChunk request);

  rpc::Endpoint& endpoint_;
  Store& store_;
  const Settings& settings_;
};

}  // namespace tabletop::files
