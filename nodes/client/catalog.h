#pragma once

#include <functional>
#include <string>

#include "nodes/client/client.h"

namespace tabletop::client {

// Tablets' descriptors, wherever they are kept: the root's in the lock cell, and the others in the level above.
// The master and the tablet servers change them only through this.
class Catalog {
 public:
  explicit Catalog(Client& client) : client_(client) {}

  // The descriptor now in the row that `tablet` was in. NOT_FOUND if there is none.
  Task<absl::StatusOr<Descriptor>> Reread(const Descriptor& tablet);

  // Visits the level's tablets in order. ABORTED if those of some table did not tile its keys, as when the scan has
  // met a split, merge, creation or drop part-way. The left half of an unfinished split counts as there, but is not
  // visited; nor are retired rows, so a dropped table at last has no tablets at all.
  Task<absl::Status> ForEach(Level level, std::function<void(Descriptor)> visit);

  // The changes below keep trying until they know how they ended, however long that takes.

  // Adds the row of a new table's tablet (see Descriptor::Fresh and Sharing), unless it is or ever was there.
  Task<> Insert(const Descriptor& tablet);

  // Stores `tablet` as the next version of itself, and raises its `version` to match. ABORTED if someone else has
  // changed the row, before or just after.
  Task<absl::Status> Update(Descriptor& tablet);

  // Gives the left half of a committed split its own row. Whoever finds `split_off` set may do this.
  Task<absl::Status> FinishSplit(Descriptor& tablet);

 private:
  // Stores `tablet` if the row is still one version behind it, and gives what the row then holds.
  Task<Descriptor> Swap(const Descriptor& tablet);
  Task<absl::StatusOr<Descriptor>> TrySwapRoot(const Descriptor& tablet);
  Task<absl::StatusOr<Descriptor>> TrySwapRow(const Descriptor& tablet);
  Time Deadline() const;

  Client& client_;
};

}  // namespace tabletop::client
