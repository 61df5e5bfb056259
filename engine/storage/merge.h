#pragma once

#include <string>
#include <vector>

#include "engine/runtime/env.h"
#include "engine/storage/file.h"
#include "engine/storage/layers.h"
#include "engine/storage/settings.h"

namespace tabletop::storage {

// A plan to turn some of a Store's layers into one SSTable: frozen memtables in a flush, and adjacent SSTables in a
// compaction. The Store knows nothing of it until it is installed, so one that fails is just dropped.
struct Merge {
  Layers inputs;
  bool drop_tombstones = false;
  // Bloom filters of the rows for which a later layer, or an edit on its way, has an entry that Uncovers. The inputs
  // alone do not show how many cells come before another in those rows, so none is collected for that.
  std::vector<std::string> spared_rows;
  // Another site may yet send entries that bear on those with stamps from this time on. So such a tombstone is kept,
  // and such a cell is neither counted nor collected by a rule on versions.
  uint64_t settled_before = UINT64_MAX;
};

// Writes the SSTable, in appends of about 1 MiB and in bounded memory, with one pass for each locality group. It holds
// the inputs' rows within their range, less what no read can see. Their attachments are not carried over.
Task<absl::Status> WriteMerge(Env& env, const Settings& settings, const Merge& merge, std::string attachment,
                              Sink& sink);

}  // namespace tabletop::storage
