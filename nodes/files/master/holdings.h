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

    bool IsCurrent(const Contents& sealed) const;
  };

  explicit Holdings(Agenda& agenda) : agenda_(agenda) {}

  std::span<const Holding> Of(ChunkId chunk) const;
  // Null if there is none.
  const ReplicaReport* Find(Address address, ChunkId chunk) const;

  void Set(Address address, const ReplicaReport& report);
  void Erase(Address address, ChunkId chunk);
  void EraseAll(Address address);

 private:
  Agenda& agenda_;
  std::map<ChunkId, std::vector<Holding>> by_chunk_;
  std::map<Address, std::set<ChunkId>> by_server_;
};

}  // namespace tabletop::files
