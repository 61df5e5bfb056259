// Tables, and the three levels by which a row is found: a lock-cell file describes the root tablet, the root's rows
// describe METADATA's tablets, and METADATA's rows describe those of users' tables.
#pragma once

#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "engine/model/key_range.h"
#include "engine/model/schema.h"

namespace tabletop::client {

inline constexpr TableId kRootTable{1};
inline constexpr TableId kMetadataTable{2};
inline constexpr TableId kFirstUserTable{3};

// Users' tables cannot have these names.
inline constexpr std::string_view kRootName = "!root";
inline constexpr std::string_view kMetadataName = "!METADATA";

enum class Level { kRoot, kMetadata, kUser };
inline constexpr std::array kLevels = {Level::kRoot, Level::kMetadata, Level::kUser};

constexpr Level LevelOf(TableId table) {
  return table == kRootTable ? Level::kRoot : table == kMetadataTable ? Level::kMetadata : Level::kUser;
}

// The table whose rows describe the tablets of `level`, which is not the root.
constexpr std::string_view IndexOf(Level level) { return level == Level::kUser ? kMetadataName : kRootName; }

// A table's file in the lock cell.
struct TableInfo {
  TableId id;
  Schema schema;
  uint64_t creation = 0;                    // The request that made it, so that a repeat is known for one.
  bool ready = false;                       // Every one of its first tablets has a row in METADATA.
  std::vector<std::string> initial_splits;  // Kept until it is ready.
  TT_FIELDS(id, schema, creation, ready, initial_splits);
};

// The schema of the root and METADATA tables.
inline constexpr std::string_view kTabletFamily = "tablet";
inline constexpr std::string_view kDescriptorColumn = "descriptor";
inline constexpr std::string_view kVersionColumn = "version";
Schema IndexSchema();

// The key of the row that describes the tablet of `table` that ends at `end`. Keys sort as the tablets do.
std::string IndexKey(TableId table, std::string_view end);
// The rows that describe `table` from the tablet that holds `row` onwards.
KeyRange IndexRangeFrom(TableId table, std::string_view row);

absl::Status ValidateTableName(std::string_view name);

}  // namespace tabletop::client
