#pragma once

#include <optional>
#include <string>
#include <vector>

#include "engine/model/mutation.h"

namespace tabletop::storage {

struct Put {
  FamilyId family;
  std::string qualifier;
  Timestamp timestamp = 0;
  std::string value;
  bool evicts_older = false;  // When it was written, its family kept only one version.
  TT_FIELDS(family, qualifier, timestamp, value, evicts_older);

  bool operator==(const Put&) const = default;
};

// Deletes the cells that were written under lower stamps, and so never its own edit's.
struct Tombstone {
  FamilyId family;                       // With none, the whole row.
  std::optional<std::string> qualifier;  // With none, the whole family.
  TimeRange range;                       // Of that column.
  TT_FIELDS(family, qualifier, range);

  bool operator==(const Tombstone&) const = default;
};

// A change with nothing left to decide: what the commit log holds, and what a Store applies. Resolve makes it.
struct RowEdit {
  std::string row;
  Stamp stamp;
  std::vector<Put> puts;
  std::vector<Tombstone> tombstones;
  TT_FIELDS(row, stamp, puts, tombstones);

  bool empty() const { return puts.empty() && tombstones.empty(); }
  bool operator==(const RowEdit&) const = default;
};

// DATA_LOSS unless a Store could apply it. For an edit that has been read back from a log.
absl::Status Validate(const RowEdit& edit);

}  // namespace tabletop::storage
