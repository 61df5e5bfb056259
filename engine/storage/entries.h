// A tablet's entries as they are stored, with their stamps, for copying to another site.
#pragma once

#include <absl/functional/function_ref.h>

#include <string>

#include "engine/runtime/env.h"
#include "engine/storage/snapshot.h"

namespace tabletop::storage {

// Gives whether it wants more rows. `family` is null for a row tombstone.
using EntryVisitor = absl::FunctionRef<bool(const Entry& entry, const Family* family)>;

// Visits, in order, the tombstones and cells of `rows` that no other entry makes needless. Cells that only a rule on
// versions hides are among them. Layers with no stamp as late as `since` are left out, and so may be any earlier entry.
//
// It stops between two rows, once the visitor has had enough or after a bounded amount of work, and gives the end of
// the range that it has covered.
Task<absl::StatusOr<std::string>> VisitEntries(Env& env, Snapshot snapshot, KeyRange rows, uint64_t since,
                                               EntryVisitor visit);

}  // namespace tabletop::storage
