#pragma once

#include "nodes/gateway/allowance.h"
#include "nodes/gateway/stalls.h"

namespace tabletop::gateway {

// The memory that a gateway's calls share, once their requests have arrived; Intake bounds it until then.
struct Budgets {
  Env& env;
  Stalls stalls{env};
  Allowance queued_requests{env, 256 * kMiB};
  Allowance gathered_cells{env, 128 * kMiB};
  // A call keeps its share of these while it waits for its client, and must then count it as stalled. They are no
  // smaller than the limit on stalls, so whenever stalled calls fill one, some of them are ended.
  Allowance served_requests{env, Stalls::kMostBytes};
  Allowance outgoing_cells{env, Stalls::kMostBytes};
};

}  // namespace tabletop::gateway
