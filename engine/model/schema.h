#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "engine/runtime/fields.h"
#include "engine/runtime/status.h"

namespace tabletop {

// Ids are never reused, so dropping a name and creating it again revives nothing.
using TableId = Id<struct TableTag>;
using FamilyId = Id<struct FamilyTag>;

struct Family {
  FamilyId id;
  std::string name;
  uint32_t max_versions = 0;  // How many of each column's newest cells are kept; 0 keeps all.
  TT_FIELDS(id, name, max_versions);

  bool operator==(const Family&) const = default;
};

struct Schema {
  std::vector<Family> families;
  TT_FIELDS(families);

  // Null if there is none.
  const Family* Find(std::string_view name) const;
  const Family* Find(FamilyId id) const;
  // NOT_FOUND, naming the families that there are.
  absl::StatusOr<const Family*> Require(std::string_view name) const;

  bool operator==(const Schema&) const = default;
};

// INVALID_ARGUMENT unless the families are within the limits, and their names and (nonzero) ids are distinct.
absl::Status Validate(const Schema& schema);

}  // namespace tabletop
