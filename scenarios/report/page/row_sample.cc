#include "scenarios/report/page/row_sample.h"

#include <fmt/core.h>

#include <algorithm>

#include "engine/runtime/hash.h"

namespace tabletop::page {

void RowSample::Add(const std::string& row) {
  const uint64_t hash = Checksum(row);
  if (by_hash_.size() == kSize && hash >= by_hash_.rbegin()->first) return;
  by_hash_.try_emplace(hash, row);
  if (by_hash_.size() > kSize) by_hash_.erase(std::prev(by_hash_.end()));
}

double RowSample::Count(std::string_view table, const KeyRange& range) {
  if (sorted_.empty()) {
    for (const auto& [hash, row] : by_hash_) sorted_.push_back(row);
    std::ranges::sort(sorted_);
  }
  const std::string prefix = fmt::format("{}/", table);
  const std::string end = range.end.empty() ? KeyRange::OfPrefix(prefix).end : prefix + range.end;
  const auto place = [&](std::string_view row) { return std::ranges::lower_bound(sorted_, row); };
  const double share = by_hash_.size() < kSize ? 1 : static_cast<double>(by_hash_.rbegin()->first) * 0x1p-64;
  return static_cast<double>(place(end) - place(prefix + range.start)) / share;
}

}  // namespace tabletop::page
