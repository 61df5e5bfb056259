#pragma once

#include "engine/model/filter.h"
#include "engine/runtime/random.h"
#include "nodes/gateway/api.h"

namespace tabletop::gateway {

// Refuses only what the data model has no word for; tablet servers check the rest. `random` seeds samples of rows.
absl::StatusOr<Filter> ToFilter(const v2::RowFilter& filter, Random& random);

}  // namespace tabletop::gateway
