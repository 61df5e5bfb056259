// Joining two neighbours that have been unloaded. It takes four conditional changes, of which the second commits it:
//
//   1. The left row notes `joining`, with the right row's version. Nobody may now assign the left.
//   2. The right row, from that version, takes over the left's range and files, and notes `absorbed`.
//   3. The left row is retired.
//   4. The right row drops its note. Only now may it be assigned, so the note lasts as long as the left row might ask.
//
// Any change to the right row before the second step voids the merge. Any master can go on from any step.
#pragma once

#include "nodes/client/catalog.h"

namespace tabletop::master {

// All four steps. Gives the merged tablet, which has no owner.
Task<absl::StatusOr<client::Descriptor>> Merge(client::Catalog& catalog, client::Descriptor left,
                                               client::Descriptor right);

// Clears a note that a merge has left on `tablet`, if there is one. On OK the tablet may be assigned; ABORTED if it is
// gone, or has changed.
Task<absl::Status> SettleMerge(client::Catalog& catalog, client::Descriptor& tablet);

}  // namespace tabletop::master
