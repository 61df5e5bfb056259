// A replica's file: its name, and the records in it. docs/file-service.md has the layout.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/runtime/disk.h"
#include "nodes/files/client/types.h"

namespace tabletop::files {

// A read fetches and checks whole records, so they are kept short.
inline constexpr ByteCount kFullRecordSize = 8 * kKiB;
inline constexpr ByteCount kFullPayload = kFullRecordSize - 24;

std::string ReplicaName(ChunkId chunk);
// Nothing if `name` is not a replica's.
std::optional<ChunkId> ParseReplicaName(std::string_view name);

// Where a record starts, in its chunk and in its file.
struct RecordPlace {
  uint32_t offset = 0;
  uint32_t sector = 0;

  ByteCount position() const { return sector * kSectorSize; }
};

// The records of one replica, up to the first that is missing or damaged.
struct RecordIndex {
  Version version;
  std::vector<RecordPlace> runs;  // Where each starts. All the records in a run are full, but for its last.
  RecordPlace end;                // Where the next record would start.

  Contents contents() const { return {version, end.offset}; }
  // Notes a record that starts at `end`.
  void Extend(RecordPlace next);
  // The record that holds the byte at `offset`, which is below `end`.
  RecordPlace RecordWith(ByteCount offset) const;
  // Where in the file that record ends.
  ByteCount EndOfRecordWith(ByteCount offset) const;
};

// The records that add `bytes` at `index.end`, which is moved past them. Whoever finds one of them in a replica's file
// may conclude that the chunk's first `durable` bytes were synced there.
std::string EncodeRecords(ChunkId chunk, std::string_view bytes, ByteCount durable, RecordIndex& index);

// The chunk's bytes in `records`, which were read from `first` on, up to the first record that is missing or damaged.
std::string DecodeRecords(ChunkId chunk, std::string_view records, RecordPlace first = {});

struct ReplicaScan {
  RecordIndex index;
  ByteCount durable = 0;  // The highest mark in any record, even one beyond a gap.
  uint32_t sector = 0;    // The first that has not been looked at.

  ByteCount position() const { return sector * kSectorSize; }
  // A gap below the mark is corruption. One above it may be a write that a power cut tore.
  bool corrupt() const { return index.end.offset < durable; }
  // Checks the records in `bytes`, which are the file's from position() on. Unless they reach its end, it stops short
  // of a record that they may cut in two.
  void Continue(ChunkId chunk, std::string_view bytes, bool reach_end);
};

// Checks every record in the bytes of a replica's file.
ReplicaScan ScanReplica(ChunkId chunk, std::string_view file);

// What a replica holds if nothing before its last record is damaged. `tail` is its file from `sector` on. Nothing
// unless that ends with a whole record.
std::optional<Contents> GlanceAtReplica(ChunkId chunk, std::string_view tail, uint32_t sector);

}  // namespace tabletop::files
