// Reads of one row: Store::ReadRow and Store::ReadBasis.
#pragma once

#include <memory>
#include <string_view>

#include "engine/runtime/env.h"
#include "engine/storage/resolve.h"
#include "engine/storage/snapshot.h"

namespace tabletop::storage {

Task<absl::StatusOr<Row>> ReadRow(Env& env, Snapshot snapshot, std::string_view key, const ReadOptions& options);
// Reads only the columns that the change depends on, however wide the row is. `hold` goes into the Basis.
Task<absl::StatusOr<Basis>> ReadBasis(Env& env, Snapshot snapshot, const RowChange& change,
                                      std::shared_ptr<const void> hold);

}  // namespace tabletop::storage
