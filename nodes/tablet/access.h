// What each request needs to be allowed. Every error is PERMISSION_DENIED, and names a family that stands in the way.
#pragma once

#include <string_view>

#include "engine/model/mutation.h"
#include "nodes/client/table.h"

namespace tabletop::tablet {

// Neither minds a family that the table lacks, which is for Validate to refuse.
absl::Status Authorize(const client::TableInfo& table, std::string_view principal, const ReadOptions& options);
absl::Status Authorize(const client::TableInfo& table, std::string_view principal, const RowChange& change);

}  // namespace tabletop::tablet
