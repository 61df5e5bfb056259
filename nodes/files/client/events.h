#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "nodes/files/client/types.h"

namespace tabletop::files {

// Changes to the master's state. Each of its replicas tells of each change as it applies it, and may again after a
// restart, so that none is missed when a leader dies. `change` counts from 1: skip an event unless it raises the count.
// A Census does that, and works out which files share a chunk and how many replicas the chunk should have.
//
// A call on a tree gives one event for each file. A file's id is the `change` that created it or made it as a copy.
// A chunk lasts as long as any file holds it, in the trash or out of it. Once sealed it never changes, and it should
// have as many replicas as the most that any of those files asks for.

struct FileCreated {
  static constexpr std::string_view kName = "files.file-created";
  uint64_t change = 0;
  std::string path;
  WriterId writer;
  FileKind kind = FileKind::kBytes;
  size_t replicas = kCopies;
  TT_FIELDS(change, path, writer, kind, replicas);
};

// A snapshot has made `path`, which shares all the chunks of `original`. None of them is open.
struct FileCopied {
  static constexpr std::string_view kName = "files.file-copied";
  uint64_t change = 0;
  std::string path;
  std::string original;
  std::optional<ByteCount> size;  // Unless it still takes records.
  TT_FIELDS(change, path, original, size);
};

struct FileRenamed {
  static constexpr std::string_view kName = "files.file-renamed";
  uint64_t change = 0;
  std::string from;
  std::string to;
  TT_FIELDS(change, from, to);
};

struct ReplicasSet {
  static constexpr std::string_view kName = "files.replicas-set";
  uint64_t change = 0;
  std::string path;
  size_t replicas = 0;
  TT_FIELDS(change, path, replicas);
};

struct FileSealed {
  static constexpr std::string_view kName = "files.file-sealed";
  uint64_t change = 0;
  std::string path;
  ByteCount size = 0;
  FileId file;  // It may be in the trash, and `path` another's by now.
  TT_FIELDS(change, path, size, file);
};

// It has gone to the trash, and keeps its chunks.
struct FileDeleted {
  static constexpr std::string_view kName = "files.file-deleted";
  uint64_t change = 0;
  std::string path;
  TT_FIELDS(change, path);
};

struct FileUndeleted {
  static constexpr std::string_view kName = "files.file-undeleted";
  uint64_t change = 0;
  std::string path;
  FileId file;
  TT_FIELDS(change, path, file);
};

// It has left the trash for good. The chunks that no other file holds go with it.
struct FilePurged {
  static constexpr std::string_view kName = "files.file-purged";
  uint64_t change = 0;
  std::string path;
  FileId file;
  TT_FIELDS(change, path, file);
};

// It has gone without a stay in the trash. The chunks that no other file holds go with it.
struct FileRemoved {
  static constexpr std::string_view kName = "files.file-removed";
  uint64_t change = 0;
  std::string path;
  TT_FIELDS(change, path);
};

// `replicas` are kCopies or more; in a file of records the first is the primary.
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

// Why a sealed chunk is copied.
enum class CopyReason {
  kShortage,  // It has too few replicas, not counting those that are stale or draining.
  kSpread,
  kBalance,
};

// Copies start in order of `copies`, among the chunks that are due.
struct RepairStarted {
  static constexpr std::string_view kName = "files.repair-started";
  ChunkId chunk;
  Address to;
  size_t copies = 0;  // Current replicas on chunkservers that answer the master, draining ones included.
  size_t wanted = 0;
  CopyReason reason = CopyReason::kShortage;
  TT_FIELDS(chunk, to, copies, wanted, reason);
};

// The copy has been made. `copies`, `wanted` and `reason` are as when it started.
struct ChunkRepaired {
  static constexpr std::string_view kName = "files.chunk-repaired";
  ChunkId chunk;
  Address to;
  ByteCount bytes = 0;
  size_t copies = 0;
  size_t wanted = 0;
  CopyReason reason = CopyReason::kShortage;
  TT_FIELDS(chunk, to, bytes, copies, wanted, reason);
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

struct ChunkserverForgotten {
  static constexpr std::string_view kName = "files.chunkserver-forgotten";
  Address address;
  TT_FIELDS(address);
};

// An operator has ordered a drain, or called it off.
struct DrainOrdered {
  static constexpr std::string_view kName = "files.drain-ordered";
  Domain domain;
  bool draining = false;
  TT_FIELDS(domain, draining);
};

// From a chunkserver, about itself.

// It has become the primary of a chunk of records.
struct LeaseTaken {
  static constexpr std::string_view kName = "files.lease-taken";
  ChunkId chunk;
  TT_FIELDS(chunk);
};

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
