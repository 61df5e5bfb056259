// From what a client asks for to what is logged. Each function here takes a change that has passed Validate.
#pragma once

#include <memory>

#include "engine/model/mutation.h"
#include "engine/storage/row_edit.h"

namespace tabletop::storage {

// Such a delete may remove a column's newer cells and leave older ones.
inline bool MayUncover(const DeleteCells& cells) { return cells.range.start > 0; }
bool MayUncover(const RowChange& change);

// Whether the change's effect depends on what the row holds. If so, no other change to the row may come between
// reading it and applying the edit.
bool NeedsRead(const RowChange& change);

// What Store::ReadBasis found out for one change. Keep it until the edit is applied: while it lives, merges spare the
// cells that the edit may uncover.
struct Basis {
  bool matched = true;  // Whether the condition or predicate holds.
  Row row;              // The cells that the mutations depend on.
  Timestamp horizon = 0;
  std::shared_ptr<const Schema> schema;  // As it was for the read.
  std::shared_ptr<const void> hold;
};

struct Resolution {
  RowEdit edit;  // May be empty, when a condition chose an empty list.
  ChangeResult result;
};

// Runs the mutations in order over `basis`, which may be left empty unless NeedsRead. FAILED_PRECONDITION if one
// increments what is not a counter, or if the values that they make pass limits.h.
// A basis that was read brings its own schema, so the change comes before any change of schema since.
absl::StatusOr<Resolution> Resolve(const RowChange& change, const Schema& schema, const Basis& basis, Stamp stamp,
                                   Timestamp server_time);

}  // namespace tabletop::storage
