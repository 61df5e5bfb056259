// The unit that memtables and SSTables hold, and its order.
#pragma once

#include <algorithm>
#include <compare>
#include <cstdint>
#include <cstring>
#include <limits>
#include <span>
#include <string_view>

#include "engine/model/row.h"

namespace tabletop::storage {

enum class Kind : uint8_t { kRowTombstone, kFamilyTombstone, kColumnTombstone, kCell };

inline constexpr Timestamp kNewest = std::numeric_limits<Timestamp>::max();
// Sorts after all of a column's entries.
inline constexpr Timestamp kPastOldest = -1;

// Eight bytes, as a number that sorts as they do.
inline uint64_t WordAt(std::string_view bytes, size_t at) {
  uint64_t word;
  std::memcpy(&word, bytes.data() + at, sizeof word);
  return __builtin_bswap64(word);
}

// The same as `left <=> right`. Reads and writes spend most of their time comparing keys, most of which are so short
// that a call to memcmp costs more than the comparison.
[[gnu::always_inline]] inline std::strong_ordering CompareBytes(std::string_view left, std::string_view right) {
  const size_t size = std::min(left.size(), right.size());
  if (size < 8) {
    for (size_t at = 0; at < size; ++at) {
      if (left[at] != right[at]) return static_cast<uint8_t>(left[at]) <=> static_cast<uint8_t>(right[at]);
    }
  } else if (size <= 16) {
    const size_t at = WordAt(left, 0) == WordAt(right, 0) ? size - 8 : 0;
    if (WordAt(left, at) != WordAt(right, at)) return WordAt(left, at) <=> WordAt(right, at);
  } else {
    return left <=> right;
  }
  return left.size() <=> right.size();
}

// Keys sort so that a tombstone comes before all that it may cover, and one pass can tell what is deleted. For that a
// tombstone leaves the parts that it spans at their defaults, which sort first, and has the highest timestamp that it
// covers. A key views bytes that something else owns.
struct Key {
  std::string_view row;
  FamilyId family;
  std::string_view qualifier;
  Timestamp timestamp = kNewest;  // Descending.
  Kind kind = Kind::kRowTombstone;
  Stamp stamp = {UINT64_MAX, UINT32_MAX};  // Descending.

  [[gnu::always_inline]] std::strong_ordering operator<=>(const Key& other) const {
    const auto order = CompareBytes(row, other.row);
    return order != 0 ? order : CompareWithinRow(other);
  }

  std::strong_ordering CompareWithinRow(const Key& other) const {
    if (const auto order = family <=> other.family; order != 0) return order;
    if (const auto order = CompareBytes(qualifier, other.qualifier); order != 0) return order;
    if (const auto order = other.timestamp <=> timestamp; order != 0) return order;
    if (const auto order = kind <=> other.kind; order != 0) return order;
    return other.stamp <=> stamp;
  }
};

struct Entry {
  Key key;
  std::string_view value;  // Of a cell.
  Timestamp oldest = 0;    // The lowest timestamp that a column tombstone covers.

  // Whether it deletes some of a column's cells and spares older ones, which then have fewer before them.
  bool Uncovers() const { return oldest > 0; }
  // Whether it is a tombstone that lies among a column's cells, and not before them all.
  bool Trims() const { return key.kind == Kind::kColumnTombstone && key.timestamp != kNewest; }
  // About what it takes in a block. Tablets' sizes are in this measure, so they do not depend on compression.
  ByteCount Size() const { return key.row.size() + key.qualifier.size() + value.size() + 22; }
};

// A row, and the size of the entries from it up to the next sample.
struct RowSample {
  std::string_view row;
  ByteCount bytes = 0;
};

inline ByteCount TotalBytes(std::span<const RowSample> samples) {
  ByteCount total = 0;
  for (const RowSample& sample : samples) total += sample.bytes;
  return total;
}

}  // namespace tabletop::storage
