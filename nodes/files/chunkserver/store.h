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
  Store(Env& env, const Settings& settings, const std::vector<std::string>& names, Disk::Space space);

  // Each of these gives null if there is no such replica, or may not be.
  std::shared_ptr<Replica> Find(ChunkId chunk) const;
  std::shared_ptr<Replica> FindOrAddForWriter(ChunkId chunk);
  std::shared_ptr<Replica> FindOrAddForCopy(ChunkId chunk);
  // The replica with the lowest id above `chunk`.
  std::shared_ptr<Replica> After(ChunkId chunk) const;
  // Each is zero if there are none.
  ChunkId PickAny(Random& random) const { return replicas_.empty() ? ChunkId{} : random.Pick(replicas_).first; }
  ChunkId highest() const { return replicas_.empty() ? ChunkId{} : replicas_.rbegin()->first; }

  // The replicas whose contents are not known, and a notice when one joins them or is found damaged.
  const absl::btree_set<ChunkId>& unknown() const { return shelf_.unknown; }
  Signal& doubted() { return shelf_.doubted; }
  // Whether any is still unread. They are read from the highest down.
  bool starting() const { return !unknown().empty() && Find(*unknown().begin())->Report().unread; }

  // The chunk's writer is refused from now on, even if it has no replica here yet, or once that is discarded.
  void Fence(ChunkId chunk);
  // The replica is gone at once, and its file soon.
  void Discard(ChunkId chunk);

  // A name for a file in the making. Start-up removes any that is left.
  std::string NewScratchName();
  void DiscardScratch(std::string name) { removals_.Spawn(Remove(std::move(name))); }

  // What was last measured, less what has been claimed since.
  const DiskSpace& space() const { return space_; }
  void NoteSpace(Disk::Space space);
  // Raised when much has been claimed since, for others may be filling the same file system.
  Flag& measure_due() { return measure_due_; }
  // Accounts for a write of `bytes`; false if there is no room for it at that priority.
  bool Claim(ByteCount bytes, Priority priority);

  // Up to `limit` of the replicas that have changed since they were last taken.
  std::vector<ReplicaReport> TakeReports(size_t limit);
  bool has_reports() const { return !shelf_.changed.empty(); }
  void ReportAllAgain();
  void ReportAgain(ChunkId chunk) { shelf_.changed.insert(chunk); }

 private:
  std::shared_ptr<Replica> Add(ChunkId chunk, Replica::Origin origin);
  Task<> RemoveReplica(ChunkId chunk, std::shared_ptr<Replica> replica);
  Task<> Remove(std::string name);

  const Settings& settings_;
  Shelf shelf_;
  DiskSpace space_;
  ByteCount claimed_ = 0;  // Since it was measured.
  Flag measure_due_;
  absl::btree_map<ChunkId, std::shared_ptr<Replica>> replicas_;
  absl::btree_set<ChunkId> being_removed_;
  // Stands for every fence. A writer that it wrongly keeps from starting a chunk just gets another, with a higher id.
  ChunkId highest_fenced_;
  Semaphore removing_;
  Scope removals_;
};

}  // namespace tabletop::files
