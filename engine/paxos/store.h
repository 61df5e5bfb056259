#pragma once

#include <memory>
#include <optional>
#include <string>

#include "engine/paxos/log_file.h"
#include "engine/runtime/env.h"

namespace tabletop::paxos {

// Keeps a replica's Image on its disk, as a log and perhaps a snapshot.
//
// It appends only to a log that it wrote itself and on which nothing has failed. At start-up and after any error, the
// page cache may show what the disk does not hold, so the next save writes a new generation of the log. A snapshot is
// durable before any log names it, so it need not be written again.
class Store {
 public:
  struct Loaded {
    // Why `image` must not be used, if so: NOT_FOUND (there is no state), DATA_LOSS (it is damaged) or
    // FAILED_PRECONDITION (it is intact, but not for this cluster or this program).
    absl::Status verdict;
    Image image;
  };

  Store(Env& env, Owner owner) : env_(env), owner_(std::move(owner)) {}

  // Comes first. An error is an I/O error, which says nothing about the state: try again.
  Task<absl::StatusOr<Loaded>> Load();

  // Whether the next Save of an image with this snapshot may hold only what has changed.
  bool Extends(const std::shared_ptr<const Snapshot>& snapshot) const { return log_ && snapshot == placed_.snapshot; }
  // One at a time.
  Task<absl::Status> Save(Image image);
  // Writes a snapshot ahead of the Save that will need it, without holding up those in between. Call it only when the
  // last one staged has been saved or given up.
  Task<absl::Status> Stage(std::shared_ptr<const Snapshot> snapshot);

  ByteCount log_size() const { return name_.end; }

 private:
  struct SnapshotFile {
    std::shared_ptr<const Snapshot> snapshot;
    std::optional<uint64_t> checksum;  // None for the snapshot of an empty log, which has no file.
  };

  Task<absl::StatusOr<std::string>> ReadFile(std::string name);
  // Fills in `loaded`, verdict and all. An error is the disk's.
  Task<absl::Status> LoadGeneration(Loaded& loaded);
  Task<absl::Status> Append(std::string payload);
  Task<absl::Status> StartGeneration(MemberId id, std::shared_ptr<const Snapshot> snapshot, std::string payload);
  // Makes the snapshot durable under its lasting name.
  Task<absl::StatusOr<SnapshotFile>> PlaceSnapshot(std::shared_ptr<const Snapshot> snapshot);
  Task<absl::StatusOr<SnapshotFile>> WriteSnapshot(std::shared_ptr<const Snapshot> snapshot, std::string name);
  Task<absl::StatusOr<std::unique_ptr<File>>> WriteFile(std::string name, std::string bytes);
  Task<absl::Status> RenameDurably(std::string from, std::string to);
  Task<> RemoveOldGenerations();

  Env& env_;
  Owner owner_;
  LogName name_;
  std::unique_ptr<File> log_;  // Null unless it may be appended to.
  SnapshotFile placed_;
  SnapshotFile staged_;
};

}  // namespace tabletop::paxos
