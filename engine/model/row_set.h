#pragma once

#include <string>
#include <vector>

#include "engine/model/key_range.h"
#include "engine/runtime/status.h"

namespace tabletop {

// A union of rows and ranges, in any order and overlapping freely. With neither it has no rows.
struct RowSet {
  std::vector<std::string> keys;
  std::vector<KeyRange> ranges;
  TT_FIELDS(keys, ranges);

  static RowSet All() { return {.ranges = {KeyRange{}}}; }
  static RowSet Of(const KeyRange& range) { return {.ranges = {range}}; }

  // Its rows that lie `within`, as ascending ranges that are not empty and do not touch.
  std::vector<KeyRange> Ranges(const KeyRange& within = {}) const;

  bool operator==(const RowSet&) const = default;
};

// INVALID_ARGUMENT for an empty key, a range that ends at or before its start, or anything past limits.h.
absl::Status Validate(const RowSet& rows);

// A key, which need not be a row's, and about how many bytes come before it. An empty key is the end of the table.
struct KeySample {
  std::string key;
  ByteCount offset = 0;
  TT_FIELDS(key, offset);

  bool operator==(const KeySample&) const = default;
};

}  // namespace tabletop
