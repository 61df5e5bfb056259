#pragma once

#include <string>
#include <string_view>

#include "engine/model/row_set.h"
#include "nodes/gateway/api.h"

namespace tabletop::gateway {

// The API allows shorter keys than the data model does.
absl::Status CheckRowKey(std::string_view key);

// The key that the range ends at, open or closed; empty for no bound.
const std::string& EndKeyOf(const v2::RowRange& range);
// It may be empty(), as (k, k\0) is.
absl::StatusOr<KeyRange> ToKeyRange(const v2::RowRange& range);
// One that names nothing is the whole table.
absl::StatusOr<RowSet> ToRowSet(const v2::RowSet& rows);

}  // namespace tabletop::gateway
