// What tablet servers are asked and tell about the upkeep of their tablets, as opposed to the data in them.
#pragma once

#include <string>
#include <string_view>

#include "nodes/client/descriptor.h"

namespace tabletop::client {

// Flushes the tablet that has `row`, and is routed like a request for data. The answer is a committed descriptor whose
// SSTables hold every write acknowledged before the first attempt, each with a range within the tablet's. Go on from
// its `range.end` to cover a table; after a merge, its `range.start` may lie before `row`.
struct FlushRequest {
  static constexpr std::string_view kName = "tablet.Flush";
  using Reply = Descriptor;
  TableId table;
  std::string row;
  bool major = false;    // Then also advance the age horizon, and rewrite the SSTables as one, without deleted data.
  uint64_t request = 0;  // Random, and the same for all attempts, so that a repeat waits for the work under way.
  TT_FIELDS(table, row, major, request);
};

}  // namespace tabletop::client
