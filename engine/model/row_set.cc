#include "engine/model/row_set.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "engine/model/mutation.h"

namespace tabletop {

std::vector<KeyRange> RowSet::Ranges(const KeyRange& within) const {
  std::vector<KeyRange> parts;
  for (const std::string& key : keys) {
    if (within.Contains(key)) parts.push_back(KeyRange::OfRow(key));
  }
  for (const KeyRange& range : ranges) {
    if (KeyRange part = range.Intersect(within); !part.empty()) parts.push_back(std::move(part));
  }
  std::ranges::sort(parts, {}, &KeyRange::start);  // Ties are joined, so their order does not matter.

  std::vector<KeyRange> joined;
  for (KeyRange& part : parts) {
    if (joined.empty() || (!joined.back().end.empty() && joined.back().end < part.start)) {
      joined.push_back(std::move(part));
    } else if (!joined.back().Covers(part)) {
      joined.back().end = std::move(part.end);
    }
  }
  return joined;
}

absl::Status Validate(const RowSet& rows) {
  if (const size_t size = rows.keys.size() + rows.ranges.size(); size > kMaxRowSetSize) {
    return absl::InvalidArgumentError(
        fmt::format("the read has {} keys and ranges, and the limit is {}; use several reads", size, kMaxRowSetSize));
  }
  for (size_t index = 0; index < rows.keys.size(); ++index) {
    if (const absl::Status status = ValidateRowKey(rows.keys[index]); !status.ok()) {
      return absl::InvalidArgumentError(fmt::format("keys[{}]: {}", index, MessageOf(status)));
    }
  }
  for (size_t index = 0; index < rows.ranges.size(); ++index) {
    if (!rows.ranges[index].empty()) continue;
    return absl::InvalidArgumentError(
        fmt::format("ranges[{}]: it ends at or before its start; give start < end, even to read in reverse", index));
  }
  return absl::OkStatus();
}

}  // namespace tabletop
