#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "nodes/files/client/types.h"

namespace tabletop::files {

// Changes to the master's state. Each of its replicas tells of each change as it applies it, and may again after a
// restart, so that none is missed when a leader dies. `change` counts from 1: skip an event unless it raises the count.
// A Census does that.

struct FileCreated {
  static constexpr std::string_view kName = "files.file-created";
  uint64_t change = 0;
  std::string path;
  WriterId writer;
  TT_FIELDS(change, path, writer);
};

struct FileSealed {
  static constexpr std::string_view kName = "files.file-sealed";
  uint64_t change = 0;
  std::string path;
  ByteCount size = 0;
  TT_FIELDS(change, path, size);
};

// Its chunks go with it.
struct FileRemoved {
  static constexpr std::string_view kName = "files.file-removed";
  uint64_t change = 0;
  std::string path;
  TT_FIELDS(change, path);
};

// A replica has no file until the first append reaches it. Sealing needs the disks of two of `replicas` even so.
struct ChunkOpened {
  static constexpr std::string_view kName = "files.chunk-opened";
  uint64_t change = 0;
  ChunkId chunk;
  std::string path;
  std::vector<Server> replicas;
  TT_FIELDS(change, chunk, path, replicas);
};

// A chunk that is sealed empty ceases to exist.
struct ChunkSealed {
  static constexpr std::string_view kName = "files.chunk-sealed";
  uint64_t change = 0;
  ChunkId chunk;
  Contents contents;
  TT_FIELDS(change, chunk, contents);
};

// From the leading master alone.

struct ChunkRepaired {
  static constexpr std::string_view kName = "files.chunk-repaired";
  ChunkId chunk;
  Address to;
  ByteCount bytes = 0;
  TT_FIELDS(chunk, to, bytes);
};

// A surplus or stale replica is to be deleted.
struct ReplicaTrimmed {
  static constexpr std::string_view kName = "files.replica-trimmed";
  ChunkId chunk;
  Address from;
  TT_FIELDS(chunk, from);
};

struct ChunkserverDead {
  static constexpr std::string_view kName = "files.chunkserver-dead";
  Address address;
  TT_FIELDS(address);
};

struct ChunkserverBack {
  static constexpr std::string_view kName = "files.chunkserver-back";
  Address address;
  TT_FIELDS(address);
};

// From a chunkserver, about its own disk.

struct DiskAdmitted {
  static constexpr std::string_view kName = "files.disk-admitted";
  DiskId disk;
  TT_FIELDS(disk);
};

// The replica vouches that its first `length` bytes are durable.
struct AppendSynced {
  static constexpr std::string_view kName = "files.append-synced";
  ChunkId chunk;
  ByteCount length = 0;
  TT_FIELDS(chunk, length);
};

// Bytes that were durable are gone. Neither a power cut nor a reported I/O error can cause this.
struct ReplicaCorrupt {
  static constexpr std::string_view kName = "files.replica-corrupt";
  ChunkId chunk;
  ByteCount intact = 0;
  ByteCount expected = 0;
  TT_FIELDS(chunk, intact, expected);
};

}  // namespace tabletop::files
