#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <set>

#include "nodes/tablet/tablet.h"

namespace tabletop::tablet {

// Looks after a tablet while it is served: flushes, compacts, splits and at last unloads it. Each of these prepares
// whatever it likes, and takes effect with one conditional change to the descriptor. If that change is refused, the
// server has been fenced, and the process exits.
class Keeper {
 public:
  // Called with the left half, at the instant that the tablet gives it away.
  using OnSplit = std::function<void(client::Descriptor, std::shared_ptr<Tablet>)>;

  Keeper(const Context& context, client::Descriptor descriptor, std::shared_ptr<Tablet> tablet, OnSplit on_split);

  // Stops the tablet, and gives the descriptor that says it has no owner and needs no log.
  Task<client::Descriptor> Unload();

 private:
  struct Output {
    storage::Merge merge;
    storage::SstableRef sstable;
    uint64_t number = 0;
  };

  Task<> KeepFlushed();
  bool FlushIsDue() const;
  Task<> Flush();
  Task<absl::Status> TryFlush();

  Task<> KeepCompact();
  Task<absl::Status> Compact(storage::Merge merge);
  Task<> Split(std::string key);

  Task<absl::StatusOr<Output>> Write(storage::Merge merge);
  // Applies `change`, and puts `output` in place of its inputs: first in the descriptor, then in the store.
  Task<> Commit(std::optional<Output> output, absl::FunctionRef<void(client::Descriptor&)> change);
  Task<> ExitUnless(absl::Status updated);

  const Context& context_;
  Env& env_;
  CommitLog& log_;
  client::Descriptor descriptor_;
  std::shared_ptr<Tablet> tablet_;
  OnSplit on_split_;

  uint64_t next_file_ = 0;
  std::set<uint64_t> pending_files_;  // Being written, or waiting to be committed.

  // Taken in this order. Splitting and unloading take the first two.
  Semaphore compacting_{env_, 1};
  Semaphore flushing_{env_, 1};
  Semaphore committing_{env_, 1};
  Flag files_changed_{env_};
  Scope scope_{env_};
};

}  // namespace tabletop::tablet
