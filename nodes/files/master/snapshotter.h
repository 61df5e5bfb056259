#pragma once

#include <list>
#include <string>

#include "nodes/files/master/sealer.h"

namespace tabletop::files {

// Takes snapshots of trees whose files are being written. The copy itself is one log entry, which does nothing unless
// every chunk in the tree is sealed. So holding writers back matters only to its progress.
class Snapshotter {
 public:
  Snapshotter(Office& office, Sealer& sealer) : office_(office), sealer_(sealer), released_(office.env) {}

  // `amend` holds a CopyTree of `tree`.
  Task<absl::StatusOr<Outcome>> Take(Tree tree, Amend amend);
  // Await it just before opening a chunk in the file at `path`. It waits for snapshots, but not long enough to fail a
  // writer.
  Task<> Admit(std::string path);

 private:
  Task<absl::Status> SealAll(const Tree& tree);

  Office& office_;
  Sealer& sealer_;
  std::list<Tree> held_;
  Signal released_;
};

}  // namespace tabletop::files
