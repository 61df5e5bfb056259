// How far a table and its peer have come, as one of the two sees it. These need no ferry, and no other cluster.
#pragma once

#include <string>

#include "nodes/client/client.h"

namespace tabletop::replication {

struct Progress {
  int64_t tablets = 0;
  int64_t waiting = 0;  // Those with a change that is not yet known to be at both sites.
  int64_t resynchronising = 0;
  Duration lag{};                // The age of the oldest such change.
  uint64_t oldest = UINT64_MAX;  // Its stamp's time.

  // Whether each site has all that the other had acknowledged before Mark was called, and gave `mark`.
  bool Passed(uint64_t mark) const { return oldest > mark && resynchronising == 0; }
};

// Each gives FAILED_PRECONDITION unless the table is paired under `link`.
Task<absl::StatusOr<Progress>> Measure(client::Client& client, std::string table, client::LinkId link, Time deadline);
Task<absl::StatusOr<uint64_t>> Mark(client::Client& client, std::string table, client::LinkId link, Time deadline);

}  // namespace tabletop::replication
