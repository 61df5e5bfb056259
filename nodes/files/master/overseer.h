// What the leader does for operators, and in their stead.
#pragma once

#include "nodes/files/master/repairer.h"

namespace tabletop::files {

Task<FleetState> Survey(const Office& office, const Repairer& repairer);
absl::StatusOr<FileHealth> Inspect(const Office& office, const std::string& path);
// `amend` holds `order`.
Task<absl::StatusOr<Outcome>> CarryOrder(Office& office, OrderDomain order, Amend amend);

// Forgets chunkservers that have been dead for `chunkserver_expiry`, once no chunk is short for lack of them. Never
// returns.
Task<> ExpireChunkservers(Office& office, const Repairer& repairer);

}  // namespace tabletop::files
