// What the master tells an operator.
#pragma once

#include <vector>

#include "nodes/files/client/types.h"

namespace tabletop::files {

struct ChunkserverState {
  enum class Contact { kAnswers, kSilent, kDead };
  Address address;
  Location location;
  Contact contact = Contact::kSilent;
  bool draining = false;  // By an operator's order, or because it has been asked to stop.
  bool full = false;      // It gets no new replicas.
  // Of its file system, which it may share. These four are zero if this leader has never heard from it.
  ByteCount capacity = 0;
  ByteCount free = 0;
  ByteCount stored = 0;  // In its own replicas.
  uint64_t replicas = 0;
  // If it is draining: its chunks that are still open, or short of replicas elsewhere. Until it has reported to this
  // leader, any chunk may be one of its own.
  uint64_t to_move = 0;
  TT_FIELDS(address, location, contact, draining, full, capacity, free, stored, replicas, to_move);
};

struct FleetState {
  std::vector<ChunkserverState> chunkservers;  // By address.
  std::vector<Domain> drains;                  // That operators have ordered.
  uint64_t files = 0;
  uint64_t files_in_trash = 0;
  uint64_t chunks = 0;
  // False for a moment after an election or a change in the fleet. Until then `to_move` and what follows may be low.
  bool surveyed = false;
  uint64_t chunks_short = 0;       // With fewer healthy replicas than they should have.
  uint64_t chunks_endangered = 0;  // Those of them with one replica that can be read.
  uint64_t chunks_unreadable = 0;  // And with none.
  TT_FIELDS(chunkservers, drains, files, files_in_trash, chunks, surveyed, chunks_short, chunks_endangered,
            chunks_unreadable);

  // Whether every chunkserver in `domain` is draining, and has nothing left to move.
  bool Drained(Domain domain) const {
    for (const ChunkserverState& server : chunkservers) {
      if (domain.Contains(server.location) && (!server.draining || server.to_move > 0)) return false;
    }
    return surveyed;
  }
};

enum class Fitness {
  kHealthy,
  kLeaving,  // Current, on a chunkserver that is draining.
  kStale,    // Or damaged.
  kUnknown,  // Its chunkserver cannot read it; or has restarted, if the chunk is open.
  kAway,     // Its chunkserver is dead, or has another disk.
};

// One replica of a chunk.
struct Holder {
  Server server;
  Fitness fitness = Fitness::kUnknown;
  TT_FIELDS(server, fitness);
};

struct ChunkHealth {
  ChunkId chunk;
  bool open = false;
  Contents contents;  // Once it is sealed.
  size_t wanted = 0;  // Replicas.
  size_t files = 0;   // That share it, this one included.
  std::vector<Holder> holders;
  TT_FIELDS(chunk, open, contents, wanted, files, holders);
};

struct FileHealth {
  FileInfo info;
  std::vector<ChunkHealth> chunks;  // In order.
  TT_FIELDS(info, chunks);
};

}  // namespace tabletop::files
