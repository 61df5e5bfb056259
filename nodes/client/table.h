// Tables, and the three levels by which a row is found: a lock-cell file describes the root tablet, the root's rows
// describe METADATA's tablets, and METADATA's rows describe those of users' tables.
#pragma once

#include <array>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "engine/model/key_range.h"
#include "engine/model/schema.h"
#include "nodes/client/pairing.h"
#include "nodes/lock/client/client.h"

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

// Who may do something. By default, anyone.
struct AccessList {
  bool restricted = false;
  std::set<std::string, std::less<>> principals;  // If it is restricted.
  TT_FIELDS(restricted, principals);

  static AccessList Only(std::set<std::string, std::less<>> principals) { return {true, std::move(principals)}; }
  bool Admits(std::string_view principal) const { return !restricted || principals.contains(principal); }
  bool operator==(const AccessList&) const = default;
};

struct FamilyAccess {
  AccessList readers;
  AccessList writers;
  TT_FIELDS(readers, writers);

  bool operator==(const FamilyAccess&) const = default;
};

enum class TableState { kCreating, kReady, kDropped };

using SnapshotId = Id<struct SnapshotTag>;

// What a new table's tablets are made from: split keys, or else a snapshot.
struct Origin {
  std::vector<std::string> splits;
  std::string snapshot_name;
  SnapshotId snapshot;
  TT_FIELDS(splits, snapshot_name, snapshot);
};

// What the lock cell knows of a table.
struct TableInfo {
  static constexpr const char* kDirectory = "/directory/tables/";

  TableId id;
  uint64_t version = 0;  // Rises with each alteration, and when the table is dropped.
  TableState state = TableState::kCreating;
  Schema schema;
  std::map<FamilyId, FamilyAccess> access;  // Only of the families that are not open to all, so mostly empty.
  AccessList administrators;                // Who may alter, compact, snapshot and drop it.

  Origin origin;             // Kept until it is ready.
  bool unannounced = false;  // Some tablet server may still act on an earlier version.

  bool deletion_protected = false;           // Neither the table nor a family of it may be dropped.
  std::map<std::string, std::string> notes;  // Kept for the table's users, and not interpreted.
  std::optional<Peer> peer;                  // If it is replicated.
  TT_FIELDS(id, version, state, schema, access, administrators, origin, unannounced, deletion_protected, notes, peer);

  // Whether the master has finished with the last change.
  bool settled() const { return state == TableState::kReady && !unannounced; }

  // All that is left of a table that has been dropped.
  static TableInfo Dropped(TableId id) { return {.id = id, .version = UINT64_MAX, .state = TableState::kDropped}; }
};

enum class Access { kRead, kWrite };

bool Allows(const TableInfo& table, std::string_view principal, FamilyId family, Access access);
// The same as PERMISSION_DENIED, with its cause.
absl::Status CheckAccess(const TableInfo& table, std::string_view principal, const Family& family, Access access);

// Read a TableInfo only through these, which know how it is stored.

// The table that now has this name. NOT_FOUND if there is none, or it is
// dropped; UNAVAILABLE while it is being created. A name that is used again has a new id.
Task<absl::StatusOr<TableInfo>> ReadTable(lock::Client& cell, std::string_view name);
// A table that has had this name, in whatever state it is.
Task<absl::StatusOr<TableInfo>> ReadTableById(lock::Client& cell, TableId id, std::string_view name);

// The schema of the root and METADATA tables.
inline constexpr std::string_view kTabletFamily = "tablet";
inline constexpr std::string_view kDescriptorColumn = "descriptor";
inline constexpr std::string_view kVersionColumn = "version";
Schema IndexSchema();

// The key of the row that describes the tablet of `table` that ends at `end`. Keys sort as the tablets do.
std::string IndexKey(TableId table, std::string_view end);
// The rows that describe `table` from the tablet that holds `row` onwards.
KeyRange IndexRangeFrom(TableId table, std::string_view row);

// The rule is the same for the names of both kinds, "table" and "snapshot".
absl::Status ValidateName(std::string_view kind, std::string_view name);
// NOT_FOUND.
absl::Status NoSuch(std::string_view kind, std::string_view name);

}  // namespace tabletop::client
