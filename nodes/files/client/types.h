// The words that every part of the file service shares.
#pragma once

#include <cstdint>
#include <string>

#include "engine/runtime/address.h"
#include "engine/runtime/fields.h"

namespace tabletop::files {

// How many replicas a file has unless it asks for another count. No chunk is opened on fewer, whatever its file asks.
inline constexpr size_t kCopies = 3;
inline constexpr size_t kMaxCopies = 8;
inline constexpr ByteCount kMaxRecordSize = 256 * kKiB;
// The most files that one call may rename, copy or delete.
inline constexpr size_t kMaxTreeSize = 100'000;
inline constexpr ByteCount kMaxChunkSize = 256 * kMiB;
inline constexpr ByteCount kMaxPathSize = 1024;

// One incarnation of a writing process.
using WriterId = Id<struct WriterTag>;

// Names a file whatever its path. Never used twice.
using FileId = Id<struct FileTag>;

// Never used twice.
using ChunkId = Id<struct ChunkTag>;

// A chunk's writer fills it under the first version. The master seals it under a higher one if the writer does not.
using Version = Id<struct VersionTag>;
inline constexpr Version kFirstVersion{1};

// Names what one disk holds. An empty disk gets a new one.
using DiskId = Id<struct DiskTag>;

// One run of a chunkserver's process.
using RunId = Id<struct RunTag>;

// A series of calls that one client makes one after another. Its id is random.
using LaneId = Id<struct LaneTag>;

// Tells a call from every other, and is the same in each retry.
struct Serial {
  LaneId lane;
  uint64_t number = 0;
  TT_FIELDS(lane, number);
};

// Among chunks with equally many copies, those of a high-priority file are repaired first.
enum class Priority { kNormal, kHigh };

enum class FileKind {
  kBytes,    // Filled by one Writer.
  kRecords,  // Filled by any number of Appenders.
};

struct FileInfo {
  std::string path;
  WriterId writer;  // Zero for a file of records.
  bool sealed = false;
  ByteCount size = 0;  // Of an open file, a lower bound: its open chunk is left out.
  FileKind kind = FileKind::kBytes;
  size_t replicas = kCopies;
  Duration time_left{};  // Of a file in the trash: about how much longer it is kept.
  TT_FIELDS(path, writer, sealed, size, kind, replicas, time_left);
};

// A shadow's answer. It reflects every change to the namespace that was acknowledged more than `staleness` before the
// call began. That is kForever if no master that answered has been level with a leader since it started.
template <typename T>
struct Dated {
  T value;
  Duration staleness{};
};

// A machine, rack or PDU.
struct Domain {
  enum class Level { kMachine, kRack, kPdu };
  Level level = Level::kMachine;
  uint32_t number = 0;
  TT_FIELDS(level, number);

  bool Contains(const Location& at) const {
    return number == (level == Level::kMachine ? at.machine : level == Level::kRack ? at.rack : at.pdu);
  }
  auto operator<=>(const Domain&) const = default;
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
