// A replica's file: its name, and the records in it. docs/file-service.md has the layout.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/runtime/disk.h"
#include "nodes/files/client/types.h"

namespace tabletop::files {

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
  std::vector<RecordPlace> records;
  RecordPlace end;  // Where the next would start.

  Contents contents() const { return {version, end.offset}; }
};

// The records that add `bytes` at `index.end`, which is moved past them. Whoever finds one of them in a replica's file
// may conclude that the chunk's first `durable` bytes were synced there.
std::string EncodeRecords(ChunkId chunk, std::string_view bytes, ByteCount durable, RecordIndex& index);

// The chunk's bytes in `records`, which were read from `first` on, up to the first record that is missing or damaged.
std::string DecodeRecords(ChunkId chunk, std::string_view records, RecordPlace first = {});

struct ReplicaScan {
  RecordIndex index;
  ByteCount durable = 0;  // The highest mark in any record, even one beyond a gap.

  // A gap below the mark is corruption. One above it may be a write that a power cut tore.
  bool corrupt() const { return index.end.offset < durable; }
};

// Checks every record in the bytes of a replica's file.
ReplicaScan ScanReplica(ChunkId chunk, std::string_view file);

}  // namespace tabletop::files
