#pragma once

#include <string>

#include "nodes/gateway/names.h"

namespace tabletop::gateway {

// The stored name of the table that a request of the Data API is for.
template <typename Request>
absl::StatusOr<std::string> TargetOf(const Request& request) {
  bool view = !request.authorized_view_name().empty();
  if constexpr (requires { request.materialized_view_name(); }) view |= !request.materialized_view_name().empty();
  if (view) return absl::UnimplementedError("Tabletop has no views; name a table");
  return StoredName(request.table_name());
}

}  // namespace tabletop::gateway
