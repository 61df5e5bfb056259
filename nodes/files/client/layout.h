// Where a file's bytes are, as the master tells its clients.
#pragma once

#include <vector>

#include "nodes/files/client/types.h"

namespace tabletop::files {

// Counts the creations and removals of files. The tick of its creation tells a file from others of the same path.
using Tick = Id<struct TickTag>;

// The chunk that a writer is to fill.
struct OpenChunk {
  Tick file;
  ChunkId id;
  std::vector<Server> chain;  // Empty if the master has sealed it already.
  Priority priority = Priority::kNormal;
  TT_FIELDS(file, id, chain, priority);
};

// A chunkserver that may be able to serve a chunk.
struct Source {
  Address address;
  Location location;
  bool doubtful = false;  // It has been silent, or its replica seems stale.
  TT_FIELDS(address, location, doubtful);
};

// A stretch of a file, which is the start of a chunk.
struct Extent {
  ByteCount start = 0;
  ChunkId chunk;
  Contents contents;
  std::vector<Source> sources;
  TT_FIELDS(start, chunk, contents, sources);
};

struct Layout {
  Tick file;
  ByteCount size = 0;
  std::vector<Extent> extents;  // In order; none is empty.
  bool exhaustive = false;      // Every chunkserver has just reported, so there are no other sources.
  TT_FIELDS(file, size, extents, exhaustive);
};

}  // namespace tabletop::files
