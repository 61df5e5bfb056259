// A disk's id is the name of an empty file, which can neither rot nor run out of room.
#pragma once

#include <string>
#include <vector>

#include "engine/rpc/frame.h"
#include "nodes/files/client/types.h"

namespace tabletop::files {

std::string IdentityName(rpc::ClusterId cluster, DiskId disk);

// The id among a directory's `names`, or zero if there is none. FAILED_PRECONDITION if the disk is another cluster's,
// or in another format.
absl::StatusOr<DiskId> FindIdentity(rpc::ClusterId cluster, const std::vector<std::string>& names);

}  // namespace tabletop::files
