#pragma once

#include <iterator>
#include <string_view>

#include "engine/model/key_range.h"

namespace tabletop::client {

// The place among a table's keys by which a request finds its tablet. It views its key.
struct Spot {
  std::string_view key;
  // Just short of `key`, where a reversed read begins. An empty key is then the table's end, as in a KeyRange.
  bool before = false;

  // Where a read of `range` begins.
  static Spot Entering(const KeyRange& range, bool reversed) { return {reversed ? range.end : range.start, reversed}; }

  bool In(const KeyRange& range) const {
    if (!before) return range.Contains(key);
    return key.empty() ? range.end.empty() : range.start < key && (range.end.empty() || key <= range.end);
  }

  // In a map of ranges by their starts, the last entry that starts no later than here, or end().
  auto FloorIn(auto& by_start) const {
    const auto after = !before ? by_start.upper_bound(key) : key.empty() ? by_start.end() : by_start.lower_bound(key);
    return after == by_start.begin() ? by_start.end() : std::prev(after);
  }
};

}  // namespace tabletop::client
