#pragma once

#include <string>
#include <string_view>

#include "engine/runtime/fields.h"

namespace tabletop {

// The row keys in [start, end), compared as unsigned bytes. An empty `end` is no bound, so the default is every row.
struct KeyRange {
  std::string start;
  std::string end;
  TT_FIELDS(start, end);

  // The one row `key`.
  static KeyRange OfRow(std::string_view key);
  // The rows whose keys begin with `prefix`.
  static KeyRange OfPrefix(std::string_view prefix);

  bool empty() const { return !end.empty() && end <= start; }
  // Whether the range stops short of `key`, and so of every later one.
  bool EndsBefore(std::string_view key) const { return !end.empty() && key >= end; }
  bool Contains(std::string_view key) const { return key >= start && !EndsBefore(key); }
  bool Covers(const KeyRange& other) const;
  // May be empty().
  KeyRange Intersect(const KeyRange& other) const;

  bool operator==(const KeyRange&) const = default;
};

// The least key greater than `key`.
std::string KeyAfter(std::string_view key);

}  // namespace tabletop
