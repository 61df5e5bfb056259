#pragma once

#include <absl/container/btree_map.h>
#include <absl/container/btree_set.h>

#include <memory>
#include <string>
#include <vector>

#include "engine/runtime/scope.h"
#include "nodes/files/chunkserver/replica.h"

namespace tabletop::files {

// The replicas on one disk.
class Store {
 public:
  // `names` are the directory's, and must be durable.
  Store(Env& env, const Settings& settings, const std::vector<std::string>& names, ByteCount free);

  // Each of these gives null if there is no such replica, or may not be.
  std::shared_ptr<Replica> Find(ChunkId chunk) const;
  std::shared_ptr<Replica> FindOrAddForWriter(ChunkId chunk);
  std::shared_ptr<Replica> FindOrAddForCopy(ChunkId chunk);
  // The replica with the lowest id above `chunk`.
  std::shared_ptr<Replica> After(ChunkId chunk) const;

  // The chunk's writer is refused from now on, even if it has no replica here yet, or once that is discarded.
  void Fence(ChunkId chunk);
  // The replica is gone at once, and its file soon.
  void Discard(ChunkId chunk);

  // A name for a file in the making. Start-up removes any that is left.
  std::string NewScratchName();
  void DiscardScratch(std::string name) { removals_.Spawn(Remove(std::move(name))); }

  // What was last measured, less what has been claimed since.
  ByteCount free() const { return free_; }
  void NoteFree(ByteCount free) { free_ = free; }
  // Accounts for a write of `bytes`; false if there is no room for it at that priority.
  bool Claim(ByteCount bytes, Priority priority);

  // All the replicas, or those that have changed since the last call.
  std::vector<ReplicaReport> TakeReports(bool all);
  void ReportAgain(ChunkId chunk) { shelf_.changed.insert(chunk); }

 private:
  std::shared_ptr<Replica> Add(ChunkId chunk, Replica::Origin origin);
  Task<> RemoveReplica(ChunkId chunk, std::shared_ptr<Replica> replica);
  Task<> Remove(std::string name);

  const Settings& settings_;
  Shelf shelf_;
  ByteCount free_;
  absl::btree_map<ChunkId, std::shared_ptr<Replica>> replicas_;
  absl::btree_set<ChunkId> being_removed_;
  // Stands for every fence. A writer that it wrongly keeps from starting a chunk just gets another, with a higher id.
  ChunkId highest_fenced_;
  Semaphore removing_;
  Scope removals_;
};

}  // namespace tabletop::files
