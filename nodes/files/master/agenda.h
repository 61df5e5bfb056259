#pragma once

#include <set>

#include "engine/runtime/signal.h"
#include "nodes/files/client/types.h"

namespace tabletop::files {

// The chunks that the repairer should look at again, because they or their replicas have changed.
struct Agenda {
  explicit Agenda(Loop& loop) : grown(loop) {}

  void Add(ChunkId chunk) {
    chunks.insert(chunk);
    grown.Raise();
  }
  void AddEverything() {
    everything = true;
    grown.Raise();
  }

  std::set<ChunkId> chunks;
  bool everything = false;
  Flag grown;
};

}  // namespace tabletop::files
