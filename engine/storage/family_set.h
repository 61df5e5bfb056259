#pragma once

#include <absl/container/inlined_vector.h>

#include <algorithm>
#include <cstdint>

#include "engine/model/schema.h"

namespace tabletop::storage {

// Row tombstones are filed under this id, which sorts before every family's.
inline constexpr FamilyId kWholeRow;
// And this sorts after them all.
inline constexpr FamilyId kPastFamilies{UINT64_MAX};

// A few family ids, ascending.
class FamilySet {
 public:
  void Insert(FamilyId id) {
    const auto place = std::ranges::lower_bound(ids_, id);
    if (place == ids_.end() || *place != id) ids_.insert(place, id);
  }

  // The least that is no less than `id`, or kPastFamilies.
  FamilyId From(FamilyId id) const {
    const auto place = std::ranges::lower_bound(ids_, id);
    return place == ids_.end() ? kPastFamilies : *place;
  }
  bool Contains(FamilyId id) const { return From(id) == id; }

  auto begin() const { return ids_.begin(); }
  auto end() const { return ids_.end(); }

 private:
  absl::InlinedVector<FamilyId, 6> ids_;
};

}  // namespace tabletop::storage
