// Searching sorted rows costs a cache miss for each one that is looked at. These let a search look at almost none.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include "engine/storage/entry.h"
#include "engine/storage/prefetch.h"

namespace tabletop::storage {

inline std::string_view SharedPrefix(std::string_view left, std::string_view right) {
  return {left.begin(), std::ranges::mismatch(left, right).in1};
}

// A row's head is its eight bytes after a prefix that its neighbours share, as a number. Of any two rows, even without
// that prefix, the one with the lower head comes first. Equal heads tell nothing.
inline uint64_t HeadOf(std::string_view row, std::string_view prefix) {
  if (const auto order = CompareBytes(row.substr(0, prefix.size()), prefix); order != 0) {
    return order < 0 ? 0 : UINT64_MAX;
  }
  if (row.size() == prefix.size()) return 0;
  if (row.size() >= 8) {
    const size_t at = std::min(prefix.size(), row.size() - 8);
    return WordAt(row, at) << 8 * (prefix.size() - at);
  }
  uint64_t head = 0;
  for (const char byte : row.substr(prefix.size())) head = head << 8 | static_cast<uint8_t>(byte);
  return head << 8 * (8 + prefix.size() - row.size());
}

// The heads of sorted rows that never change. `row_at` gives a row by its number, as a view that outlives the index.
class RowIndex {
 public:
  RowIndex() = default;
  RowIndex(size_t count, auto row_at) : heads_(count) {
    if (count > 0) prefix_ = SharedPrefix(row_at(0), row_at(count - 1));
    for (size_t index = 0; index < count; ++index) heads_[index] = HeadOf(row_at(index), prefix_);
  }

  // How many of the rows come before `row`.
  size_t CountBefore(std::string_view row, auto row_at) const {
    if (heads_.size() <= kFewRows) Prefetch(heads_.data(), memory());
    const uint64_t head = HeadOf(row, prefix_);
    const size_t first = CountBelow(head);
    const auto before = [&](size_t index) { return heads_[index] == head && CompareBytes(row_at(index), row) < 0; };
    if (first == heads_.size() || !before(first)) return first;
    const auto tie_before = [&](const uint64_t& other) { return before(&other - heads_.data()); };
    return std::partition_point(heads_.begin() + first + 1, heads_.end(), tie_before) - heads_.begin();
  }

  ByteCount memory() const { return heads_.size() * sizeof(uint64_t); }

 private:
  static constexpr size_t kFewRows = 128;

  // A binary search whose next step is arithmetic, and so is never mispredicted.
  size_t CountBelow(uint64_t head) const {
    size_t first = 0;
    for (size_t count = heads_.size(); count > 0; count /= 2) {
      __builtin_prefetch(&heads_[first + count / 4]);
      __builtin_prefetch(&heads_[first + count / 2 + count / 4]);
      first += (heads_[first + count / 2] < head) * (count - count / 2);
    }
    return first;
  }

  std::string_view prefix_;
  std::vector<uint64_t> heads_;
};

}  // namespace tabletop::storage
