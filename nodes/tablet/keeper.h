#pragma once

#include <deque>
#include <functional>
#include <memory>
#include <optional>
#include <set>

#include "nodes/client/upkeep_messages.h"
#include "nodes/tablet/peers.h"
#include "nodes/tablet/sstable_files.h"
#include "nodes/tablet/tablet.h"

namespace tabletop::tablet {

// Looks after a tablet while it is served: flushes, compacts, ages, splits and at last unloads it. Each of these
// prepares whatever it likes, and takes effect with one conditional change to the descriptor. If that change is
// refused, the server has been fenced, and the process exits.
class Keeper {
 public:
  // Called with the left half, at the instant that the tablet gives it away.
  using OnSplit = std::function<void(client::Descriptor, std::shared_ptr<Tablet>)>;

  Keeper(const Context& context, Peers& peers, client::Descriptor descriptor, std::shared_ptr<Tablet> tablet,
         OnSplit on_split);

  // How busy the tablet is, and what it is fit for. It counts as cold only if every call has found it so.
  client::TabletLoad Appraise();
  // Splits it at the key that halves its load, if it is still fit for that.
  void SplitByLoad();
  // May be called at any time, even after Unload.
  Task<absl::StatusOr<client::Descriptor>> FlushOnRequest(const client::FlushRequest& request);

  // Stops the tablet, and gives the descriptor that says it has no owner and needs no log. ABORTED if the master has
  // handed the tablet on already.
  Task<absl::StatusOr<client::Descriptor>> Unload();

 private:
  struct Output {
    storage::Merge merge;
    WrittenSstable sstable;
    uint64_t number = 0;
  };

  // What a compaction must keep for the table's peer.
  struct Retention {
    uint64_t settled_before = 0;  // See storage::Merge.
    // Set if only what is before this is settled, but the peer's time has run out for the rest.
    std::optional<uint64_t> gives_up_from;
  };

  Task<> KeepFlushed();
  bool FlushIsDue() const;
  Time WhenToFreeLog() const;
  Task<> Flush();
  Task<absl::Status> TryFlush();

  Task<> KeepCompact();
  bool MajorCompactionIsDue() const;
  Task<absl::Status> CompactFully();
  Task<absl::Status> Compact(storage::Compaction kind);

  Task<> KeepAging();
  Task<absl::Status> AdvanceHorizon(Time since);

  Task<> KeepPaired();
  Task<> Join(uint32_t site);
  Task<> Announce();
  // Nothing for a tablet that has never had a peer.
  std::optional<Retention> WhatToRetain() const;
  uint64_t SettledInDescriptor() const;

  std::optional<std::string> LoadSplitKey() const;
  Task<absl::Status> SplitIfDue();
  Task<absl::Status> Split(std::string key, bool by_load);

  Task<absl::StatusOr<Output>> Write(storage::Merge merge);
  // Applies `change`, and puts `output` in place of its inputs: first in the descriptor, then in the store.
  Task<> Commit(std::optional<Output> output, absl::FunctionRef<void(client::Descriptor&)> change);
  Task<> ExitUnless(absl::Status updated);

  const Context& context_;
  Env& env_;
  Peers& peers_;
  CommitLog& log_;
  client::Descriptor descriptor_;
  std::shared_ptr<Tablet> tablet_;
  OnSplit on_split_;

  uint64_t next_file_ = 0;
  std::set<uint64_t> pending_files_;  // Being written, or waiting to be committed.

  Time shaped_at_ = env_.Now();  // When it was opened, or last split.
  Time cold_since_ = env_.Now();
  Time compacted_at_;
  Duration major_period_;
  uint64_t settled_in_files_ = SettledInDescriptor();  // As of the last commit to have finished.
  bool split_asked_ = false;
  bool unloaded_ = false;
  std::deque<uint64_t> requests_done_;  // The latest few FlushRequests.

  // Taken in this order. Every commit is under one of the first two; splitting and unloading take both.
  Semaphore compacting_{env_, 1};
  Semaphore flushing_{env_, 1};
  Semaphore committing_{env_, 1};
  Flag compaction_wanted_{env_};
  Scope scope_{env_};
};

}  // namespace tabletop::tablet
