// From what a client asks for to what is logged. Each function here takes a change that has passed Validate.
#pragma once

#include "engine/model/mutation.h"
#include "engine/storage/row_edit.h"

namespace tabletop::storage {

// Whether the change's effect depends on what the row holds. If so, no other change to the row may come between
// reading it and applying the edit.
bool NeedsRead(const RowChange& change, const Schema& schema);

// The least that such a change needs to have read.
ReadOptions ReadNeeded(const RowChange& change);

struct Resolution {
  RowEdit edit;  // May be empty, when a condition chose an empty list.
  ChangeResult result;
};

// Runs the mutations in order over `current`, which may be left empty unless NeedsRead. FAILED_PRECONDITION if one
// increments what is not a counter, or if the values that they make pass limits.h.
absl::StatusOr<Resolution> Resolve(const RowChange& change, const Schema& schema, const Row& current, Stamp stamp,
                                   Timestamp server_time);

}  // namespace tabletop::storage
