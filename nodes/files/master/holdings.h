#pragma once

#include <map>
#include <set>
#include <span>
#include <vector>

#include "nodes/files/client/chunk_messages.h"
#include "nodes/files/master/agenda.h"

namespace tabletop::files {

// Which chunkserver holds what, by its latest report. Each change goes on the agenda.
class Holdings {
 public:
  struct Holding {
    Address address;
    ReplicaReport report;

    // One that is unread is taken to be, so that a large disk's start-up sets off no repairs. It vouches for nothing:
    // a read, a seal and a trim each have it checked.
    bool IsCurrent(const Contents& sealed) const;
  };

  explicit Holdings(Agenda& agenda) : agenda_(agenda) {}

  std::span<const Holding> Of(ChunkId chunk) const;
  // Null if there is none.
  const ReplicaReport* Find(Address address, ChunkId chunk) const;
  const std::set<ChunkId>& On(Address address) const { return ShareOf(address).chunks; }
  ByteCount BytesOn(Address address) const { return ShareOf(address).bytes; }

  void Set(Address address, const ReplicaReport& report);
  void Erase(Address address, ChunkId chunk);
  void EraseAll(Address address);

 private:
  struct Share {
    std::set<ChunkId> chunks;
    ByteCount bytes = 0;
  };

  const Share& ShareOf(Address address) const;

  Agenda& agenda_;
  std::map<ChunkId, std::vector<Holding>> by_chunk_;
  std::map<Address, Share> by_server_;
  const Share no_share_;
};

}  // namespace tabletop::files
