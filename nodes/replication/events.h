#pragma once

#include <string>
#include <string_view>

#include "engine/model/key_range.h"
#include "engine/model/schema.h"

namespace tabletop::replication {

// From a ferry, every few seconds while a table lags, and once more when it has caught up.
struct LagMeasured {
  static constexpr std::string_view kName = "replication.lag";
  std::string table;
  Duration lag{};
  TT_FIELDS(table, lag);
};

// From a ferry, which keeps trying.
struct Stalled {
  static constexpr std::string_view kName = "replication.stalled";
  std::string table;
  std::string reason;
  TT_FIELDS(table, reason);
};

// A tablet has waited for its peer for longer than the retention, and is about to drop what it kept for it.
struct GaveUp {
  static constexpr std::string_view kName = "replication.gave-up";
  std::string table;
  KeyRange rows;
  // The times of the stamps that it gives up. Earlier ones are settled, and later ones are kept.
  uint64_t from = 0;
  uint64_t before = 0;
  TT_FIELDS(table, rows, from, before);
};

// A tablet has compared some rows with its peer's, and erased the cells that were deleted there.
struct Resynchronised {
  static constexpr std::string_view kName = "replication.resynchronised";
  TableId table;
  KeyRange rows;
  uint64_t erased = 0;
  TT_FIELDS(table, rows, erased);
};

}  // namespace tabletop::replication
