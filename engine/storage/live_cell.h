#pragma once

#include <compare>
#include <string>
#include <string_view>

#include "engine/model/row.h"
#include "engine/storage/family_set.h"

namespace tabletop::storage {

// A point between the columns of a row. The default is before them all.
struct Place {
  FamilyId family;
  std::string_view qualifier;
  bool after = false;  // That column, and not before it.

  auto operator<=>(const Place&) const = default;
};

inline constexpr Place kRowEnd{kPastFamilies};

// A cell that a read can see. It views bytes that something else owns.
struct LiveCell {
  const Family* family = nullptr;
  std::string_view qualifier;
  Timestamp timestamp = 0;
  std::string_view value;

  Cell ToCell() const { return {family->name, std::string(qualifier), timestamp, std::string(value)}; }
  Place BeforeColumn() const { return {family->id, qualifier}; }
  Place AfterColumn() const { return {family->id, qualifier, true}; }
};

}  // namespace tabletop::storage
