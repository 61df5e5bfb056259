#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "engine/model/rule.h"
#include "engine/runtime/fields.h"
#include "engine/runtime/status.h"

namespace tabletop {

// Ids are never reused, so dropping a name and creating it again revives nothing.
using TableId = Id<struct TableTag>;
using FamilyId = Id<struct FamilyTag>;

// How AddToCell and MergeToCell fold a number into a cell. Only they may write to a family that has one.
enum class Aggregate : uint8_t { kNone, kSum, kMin, kMax };

struct Family {
  FamilyId id;
  std::string name;
  Rule rule;
  Aggregate aggregate = Aggregate::kNone;
  std::string group;  // One of the schema's locality groups, or the default one, whose name is empty.
  TT_FIELDS(id, name, rule, aggregate, group);

  bool operator==(const Family&) const = default;
};

enum class Compression : uint8_t { kServerDefault, kNone, kLz4, kZstd };

// Families that are stored together, and apart from all others. A change takes effect in the files written after it.
struct LocalityGroup {
  std::string name;
  ByteCount block_size = 0;  // Before compression; 0 is the server's setting.
  Compression compression = Compression::kServerDefault;
  int32_t zstd_level = 3;   // From -7 to 19.
  bool long_range = false;  // Has zstd look for repeats across a whole block. For similar pages in large blocks.
  bool bloom_filter = true;
  bool in_memory = false;  // Read once, when a file is opened.
  TT_FIELDS(name, block_size, compression, zstd_level, long_range, bloom_filter, in_memory);

  bool operator==(const LocalityGroup&) const = default;
};

struct Schema {
  std::vector<Family> families;
  std::vector<LocalityGroup> groups;  // The default group need be here only to change its options.
  FamilyId last_dropped;              // The highest id of any family that has been dropped.
  TT_FIELDS(families, groups, last_dropped);

  // Null if there is none.
  const Family* Find(std::string_view name) const;
  const Family* Find(FamilyId id) const;
  // NOT_FOUND, naming the families that there are.
  absl::StatusOr<const Family*> Require(std::string_view name) const;
  // The default group if there is none of that name.
  const LocalityGroup& Group(std::string_view name) const;

  // The id for a new family. Ids rise.
  FamilyId NextFamilyId() const;
  // Removes the family, if it is there, and keeps last_dropped.
  void Drop(std::string_view name);
  // Whether that family's cells are garbage. An id that is too high to judge belongs to a later schema.
  bool Dropped(FamilyId id) const { return id && Find(id) == nullptr && id < NextFamilyId(); }

  bool operator==(const Schema&) const = default;
};

// INVALID_ARGUMENT unless the families, rules and groups are well formed and within the limits, names and (nonzero)
// ids are distinct, and each family's group exists.
absl::Status Validate(const Schema& schema);

}  // namespace tabletop
