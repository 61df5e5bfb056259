#pragma once

#include <compare>
#include <string>
#include <string_view>

#include "engine/model/row.h"
#include "engine/storage/entry.h"
#include "engine/storage/family_set.h"

namespace tabletop::storage {

// A point between the cells of a row. The default is before them all.
struct Place {
  FamilyId family;
  std::string_view qualifier;
  Timestamp timestamp = kNewest;  // It is after the column's newer cells, and before the rest.

  bool operator==(const Place&) const = default;
  std::strong_ordering operator<=>(const Place& other) const {
    if (const auto order = family <=> other.family; order != 0) return order;
    if (const auto order = CompareBytes(qualifier, other.qualifier); order != 0) return order;
    return other.timestamp <=> timestamp;
  }
};

inline constexpr Place kRowEnd{kPastFamilies};

// A cell that a read can see. It views bytes that something else owns.
struct LiveCell {
  const Family* family = nullptr;
  std::string_view qualifier;
  Timestamp timestamp = 0;
  std::string_view value;

  // As a conversion, so that emplace_back builds the cell in place.
  explicit operator Cell() const { return {family->name, std::string(qualifier), timestamp, std::string(value)}; }
  Place BeforeColumn() const { return {family->id, qualifier}; }
  Place AfterColumn() const { return InColumn(kPastOldest); }
  Place InColumn(Timestamp at) const { return {family->id, qualifier, at}; }
};

}  // namespace tabletop::storage
