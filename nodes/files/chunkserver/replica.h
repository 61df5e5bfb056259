#pragma once

#include <absl/container/btree_map.h>
#include <absl/container/btree_set.h>

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "engine/runtime/env.h"
#include "nodes/files/chunkserver/replica_format.h"
#include "nodes/files/client/chunk_messages.h"

namespace tabletop::files {

// What the replicas on one disk share.
struct Shelf {
  Env& env;
  absl::btree_set<ChunkId> changed;                            // Since the last report.
  absl::btree_map<ChunkId, std::shared_ptr<File>> open_files;  // A bounded cache.
  absl::btree_set<ChunkId> unknown;                            // Unread, or unreadable.
  Signal doubted{env};
};

// One chunk's file on this disk. Calls may overlap; it must outlive them.
class Replica {
 public:
  enum class Origin {
    kWriter,  // Empty. Only such a replica takes appends, so none does after a restart.
    kCopy,    // Empty, until Install.
    kDisk,    // Found at start-up, and not read yet.
  };

  Replica(Shelf& shelf, ChunkId chunk, Origin origin);

  ReplicaReport Report() const { return {chunk_, contents_, durable_, unread_}; }
  // Whether Report rests on every record, and not on a Glance.
  bool scanned() const { return scanned_; }
  bool Covers(const Contents& wanted) const { return contents_ && contents_->Covers(wanted); }

  // Syncs `bytes` at `offset`, unless it has already. After one failure it takes no more.
  Task<AppendResult::Verdict> Append(ByteCount offset, std::string_view bytes);
  // No append starts after this, and Check waits for one that is under way.
  void Fence() { writable_ = false; }

  // Reads the whole file, to learn what is intact.
  Task<absl::Status> Check();
  // The same at `rate` bytes a second, while reads and appends go on.
  Task<absl::Status> CheckSlowly(ByteCount rate);
  // Learns what an unread replica holds from its last record alone. Of any other it is a Check.
  Task<absl::Status> Glance();
  // Stops vouching for the file until a Check succeeds.
  void Doubt();
  Task<absl::StatusOr<std::string>> Read(const ReadChunk& request);

  // Puts the synced file `name` in this replica's place.
  Task<absl::Status> Install(std::string name, RecordIndex index);
  // Waits until nothing is changing the file, and makes sure that nothing will.
  Task<> Retire();

 private:
  Task<absl::Status> Write(std::string records, ByteCount position);
  Task<absl::Status> Scan(ReplicaScan scan = {});
  Task<absl::StatusOr<std::shared_ptr<File>>> Open(bool create = false);
  void SetContents(std::optional<Contents> contents);
  absl::Status Lost(std::string_view why) const;

  Shelf& shelf_;
  ChunkId chunk_;
  std::optional<Contents> contents_;
  RecordIndex index_;
  ByteCount durable_ = 0;
  ByteCount trusted_size_ = UINT64_MAX;  // The cache may show more of the file, but a sync of that has failed.
  uint64_t scans_ = 0;
  uint64_t installs_ = 0;
  bool unread_;
  bool scanned_;
  bool writable_;
  bool name_synced_ = true;
  bool retired_ = false;
  Semaphore turn_;  // Guards the file's name and `index_`.
};

}  // namespace tabletop::files
