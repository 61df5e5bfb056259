#pragma once

#include <functional>
#include <string>

#include "nodes/client/client.h"

namespace tabletop::client {

// Tablets' descriptors, wherever they are kept: the root's in the lock cell, and the others in the level above.
// The master and the tablet servers change them only through this.
//
// A row is never removed, and its version only rises, through all the tablets that come to end at its key. Every change
// is conditional on the version, so one that arrives late does nothing.
class Catalog {
 public:
  explicit Catalog(Client& client) : client_(client) {}

  Client& client() const { return client_; }

  // The descriptor of the tablet that ends at `end`. NOT_FOUND if there is none.
  Task<absl::StatusOr<Descriptor>> Read(TableId table, std::string end);
  // The version that a new tablet which ends at `end` must start with.
  Task<absl::StatusOr<uint64_t>> FirstVersionAt(TableId table, std::string end);

  // Visits the level's tablets in order. ABORTED if those of some table did not tile its keys, as when the scan has
  // met a split, merge, creation or drop part-way. The left half of an unfinished split counts as there, but is not
  // visited; nor are retired rows, so a dropped table at last has no tablets at all.
  Task<absl::Status> ForEach(Level level, std::function<void(Descriptor)> visit);

  // The changes below keep trying until they know how they ended, however long that takes.

  // Adds the row of a new table's tablet (see Descriptor::Fresh and Sharing), unless it is or ever was there.
  // Gives whether it did.
  Task<bool> Insert(const Descriptor& tablet);

  // Stores `tablet` as the next version of itself, and raises its `version` to match. ABORTED if someone else has
  // changed the row, before or just after.
  Task<absl::Status> Update(Descriptor& tablet);

  // Gives the left half of a committed split its own row. Whoever finds `split_off` set may do this.
  Task<absl::Status> FinishSplit(Descriptor& tablet);

  // Takes the descriptor out of the row, unless the row has changed since that version. Says whether it had not.
  Task<bool> Retire(TableId table, RowVersion row);

 private:
  // What a row holds. One that is retired has no descriptor, and one that is absent is also at version 0.
  struct Contents {
    uint64_t version = 0;
    std::string descriptor;

    bool operator==(const Contents&) const = default;
  };

  Task<absl::StatusOr<Contents>> ReadContents(TableId table, const std::string& end);
  Task<bool> Store(const Descriptor& tablet);
  // Stores `next` if the row is still one version behind it, and says whether the row then holds `next`.
  Task<bool> Swap(TableId table, const std::string& end, Contents next);
  Task<absl::StatusOr<bool>> TrySwapRoot(const Contents& next);
  Task<absl::StatusOr<bool>> TrySwapRow(TableId table, const std::string& end, const Contents& next);
  Time Deadline() const;

  Client& client_;
};

}  // namespace tabletop::client
