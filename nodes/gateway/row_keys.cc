#include "nodes/gateway/row_keys.h"

#include "engine/model/mutation.h"
#include "nodes/gateway/statuses.h"

namespace tabletop::gateway {

absl::Status CheckRowKey(std::string_view key) { return ValidateRowKey(key, 4 * kKiB); }

const std::string& EndKeyOf(const v2::RowRange& range) {
  return range.has_end_key_closed() ? range.end_key_closed() : range.end_key_open();
}

absl::StatusOr<KeyRange> ToKeyRange(const v2::RowRange& range) {
  const bool start_open = range.has_start_key_open();
  const std::string& start = start_open ? range.start_key_open() : range.start_key_closed();
  const std::string& end = EndKeyOf(range);
  const bool end_closed = range.has_end_key_closed() && !end.empty();
  if (!end.empty() && (start > end || (start == end && (start_open || !end_closed)))) {
    return Invalid("start_key must be less than end_key, but the row range is from {} to {}", Cite(start), Cite(end));
  }
  return KeyRange{start_open ? KeyAfter(start) : start, end_closed ? KeyAfter(end) : end};
}

absl::StatusOr<RowSet> ToRowSet(const v2::RowSet& rows) {
  if (rows.row_keys().empty() && rows.row_ranges().empty()) return RowSet::All();
  for (const std::string& key : rows.row_keys()) RETURN_IF_ERROR(CheckRowKey(key));
  RowSet set{.keys = {rows.row_keys().begin(), rows.row_keys().end()}};
  for (const v2::RowRange& range : rows.row_ranges()) {
    ASSIGN_OR_RETURN(KeyRange keys, ToKeyRange(range));
    if (!keys.empty()) set.ranges.push_back(std::move(keys));
  }
  // No row has the empty key. Asking for it has a server check the table, the filter and the caller's access.
  if (set.keys.empty() && set.ranges.empty()) set.ranges.push_back({"", KeyAfter("")});
  return set;
}

}  // namespace tabletop::gateway
