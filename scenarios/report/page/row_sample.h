#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "engine/model/key_range.h"

namespace tabletop::page {

// Counts the rows in a range from a sample of those that clients use: the ones whose names hash lowest. It is exact up
// to a few thousand rows.
class RowSample {
 public:
  // As in a history: "TABLE/KEY".
  void Add(const std::string& row);
  // No more may be added.
  double Count(std::string_view table, const KeyRange& range);

 private:
  static constexpr size_t kSize = 8192;

  std::map<uint64_t, std::string> by_hash_;
  std::vector<std::string_view> sorted_;
};

}  // namespace tabletop::page
