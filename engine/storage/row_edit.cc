#include "engine/storage/row_edit.h"

#include <algorithm>

#include "engine/storage/family_set.h"

namespace tabletop::storage {

absl::Status Validate(const RowEdit& edit) {
  const auto is_family = [](FamilyId id) { return id != kWholeRow && id != kPastFamilies; };
  const auto good_put = [&](const Put& put) { return is_family(put.family) && put.timestamp >= 0; };
  const auto good_tombstone = [&](const Tombstone& tombstone) {
    if (!tombstone.qualifier) return tombstone.family != kPastFamilies;
    return is_family(tombstone.family) && tombstone.range.start >= 0 && tombstone.range.end >= 0;
  };
  const bool good = std::ranges::all_of(edit.puts, good_put) && std::ranges::all_of(edit.tombstones, good_tombstone);
  if (good && (edit.empty() || !edit.row.empty())) return absl::OkStatus();
  return absl::DataLossError("an edit names no row, no family or a time before 1970");
}

}  // namespace tabletop::storage
