// The words that every part of the file service shares.
#pragma once

#include <cstdint>
#include <string>

#include "engine/runtime/address.h"
#include "engine/runtime/fields.h"

namespace tabletop::files {

// How many copies of each chunk are kept.
inline constexpr size_t kCopies = 3;
inline constexpr ByteCount kMaxChunkSize = 256 * kMiB;
inline constexpr ByteCount kMaxPathSize = 1024;

// One incarnation of a writing process.
using WriterId = Id<struct WriterTag>;

// Never used twice.
using ChunkId = Id<struct ChunkTag>;

// A chunk's writer fills it under the first version. The master seals it under a higher one if the writer does not.
using Version = Id<struct VersionTag>;
inline constexpr Version kFirstVersion{1};

// Names what one disk holds. An empty disk gets a new one.
using DiskId = Id<struct DiskTag>;

// One run of a chunkserver's process.
using RunId = Id<struct RunTag>;

// Among chunks with equally many copies, those of a high-priority file are repaired first.
enum class Priority { kNormal, kHigh };

struct FileInfo {
  std::string path;
  WriterId writer;
  bool sealed = false;
  ByteCount size = 0;  // Of an open file, a lower bound: its last chunk is left out.
  TT_FIELDS(path, writer, sealed, size);
};

// How much of a chunk a replica holds, or must hold. Each byte of a chunk is written once, so replicas can differ only
// in where they end.
struct Contents {
  Version version;
  ByteCount length = 0;
  TT_FIELDS(version, length);

  // Whether a replica with these contents is current for a chunk that was sealed as `sealed`.
  bool Covers(const Contents& sealed) const { return version >= sealed.version && length >= sealed.length; }
  bool operator==(const Contents&) const = default;
};

// A chunkserver, as of one run on one disk.
struct Server {
  Address address;
  Location location;
  DiskId disk;
  RunId run;
  TT_FIELDS(address, location, disk, run);
};

}  // namespace tabletop::files
