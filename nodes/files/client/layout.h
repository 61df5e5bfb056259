// Where a file's bytes are, as the master tells its clients.
#pragma once

#include <optional>
#include <vector>

#include "nodes/files/client/types.h"

namespace tabletop::files {

// Counts the edits that the master has made to the namespace.
using Tick = Id<struct TickTag>;

// The chunk that a writer or a primary is to fill.
struct OpenChunk {
  FileId file;
  ChunkId id;
  ByteCount start = 0;        // In its file.
  std::vector<Server> chain;  // Empty if the master has sealed it already.
  Priority priority = Priority::kNormal;
  TT_FIELDS(file, id, start, chain, priority);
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

  ByteCount end() const { return start + contents.length; }
};

struct Layout {
  Tick tick;
  FileId file;
  FileKind kind = FileKind::kBytes;
  bool sealed = false;
  std::vector<Extent> extents;  // In order; none is empty.
  std::optional<Extent> open;   // What follows them. Its first source heads its chain, and its length is not known.
  TT_FIELDS(tick, file, kind, sealed, extents, open);
};

}  // namespace tabletop::files
