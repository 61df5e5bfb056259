// The two kinds of time that a cell has.
#pragma once

#include <compare>
#include <cstdint>

#include "engine/runtime/fields.h"

namespace tabletop {

// Names a version of a column, in microseconds. The writer chooses it, and it says nothing of the order of writing.
using Timestamp = int64_t;
// In a write, asks for the server's clock.
inline constexpr Timestamp kServerTime = -1;

// The timestamps in [start, end). An `end` of 0 is no bound, so the default is all of them.
struct TimeRange {
  Timestamp start = 0;
  Timestamp end = 0;
  TT_FIELDS(start, end);

  bool Contains(Timestamp timestamp) const { return timestamp >= start && (end == 0 || timestamp < end); }
  bool operator==(const TimeRange&) const = default;
};

// The order of writing: a hybrid logical clock's reading, and the site that took it. It rises with each change to a
// row, and a delete removes the cells that have lower ones.
struct Stamp {
  uint64_t time = 0;
  uint32_t site = 0;
  TT_FIELDS(time, site);

  auto operator<=>(const Stamp&) const = default;
};

}  // namespace tabletop
