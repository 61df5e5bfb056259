#pragma once

#include <compare>
#include <optional>
#include <string>
#include <vector>

#include "engine/model/key_range.h"
#include "engine/model/row.h"
#include "engine/runtime/address.h"
#include "nodes/client/table.h"
#include "nodes/lock/client/node.h"

namespace tabletop::client {

using TabletId = Id<struct TabletTag>;
// Rises whenever a tablet changes hands.
using Epoch = Id<struct EpochTag>;
// One incarnation of a tablet server: the number of its session with the lock cell.
using ServerId = lock::SessionId;

struct Server {
  ServerId id;
  Address address;
  TT_FIELDS(id, address);
};

// A server has a commit log for each level. METADATA then never queues behind users, and since freeing a log writes to
// the level above, no log's upkeep can fill that same log.
struct LogId {
  ServerId server;
  Level level = Level::kUser;
  TT_FIELDS(server, level);

  auto operator<=>(const LogId&) const = default;
};

inline LogId LogOf(ServerId server, TableId table) { return {server, LevelOf(table)}; }

// A log is a series of files, its segments, numbered from 0 without gaps.
struct LogPosition {
  uint64_t segment = 0;
  ByteCount offset = 0;
  TT_FIELDS(segment, offset);
};

// From here on, `log` may hold writes to the tablet that are in none of its SSTables.
struct RedoPoint {
  LogId log;
  LogPosition position;
  TT_FIELDS(log, position);
};

struct SstableRef {
  std::string path;
  KeyRange range;  // The part that counts: tablets that have split share files.
  TT_FIELDS(path, range);
};

// The left half of a tablet that has just split. It has the same owner, files and redo points as the right half.
struct SplitOff {
  TabletId id;
  std::string start;
  uint64_t version = 0;  // Its first: one more than that of any retired row whose place it takes.
  TT_FIELDS(id, start, version);
};

// One version of the row that describes the tablet which ends at `end`.
struct RowVersion {
  std::string end;
  uint64_t version = 0;
  TT_FIELDS(end, version);

  bool operator==(const RowVersion&) const = default;
};

// The left neighbour that a tablet has just taken over.
struct Absorbed {
  TabletId id;
  RowVersion row;
  TT_FIELDS(id, row);
};

// All that is durable about a tablet, apart from its data. It is stored whole in one row, and every change to it is
// conditional on `version`, which rises with the epoch and with everything else.
struct Descriptor {
  TableId table;
  std::string table_name;
  TabletId id;
  KeyRange range;
  uint64_t version = 0;

  Epoch epoch;
  Server owner;          // Whom the master last chose; nobody after a clean unload.
  bool claimed = false;  // The owner has taken it up, and may have acknowledged writes.

  std::vector<SstableRef> sstables;  // Oldest first.
  std::vector<RedoPoint> redo;       // Oldest first. All but the claiming owner's are fenced.
  Stamp flushed;                     // Every write up to this one is in the SSTables.
  uint64_t file_floor = 0;           // The owner will register no more files of this epoch with a lower number.

  // The time by which rules on age judge cells, in reads and compactions alike. It never retreats.
  Timestamp horizon = 0;

  std::optional<SplitOff> split_off;  // Until the left half has a row of its own.
  std::optional<RowVersion> joining;  // The right neighbour that may absorb it, but only from that version.
  std::optional<Absorbed> absorbed;   // Until that neighbour's row is retired.

  // Hints.
  std::string trouble;          // Why the last owner could not open it, if so.
  std::vector<uint32_t> homes;  // The hosts that had most of its largest SSTable, when that was written.
  WallTime compacted;           // Its last major compaction, or else its first load.
  // The version of the table under which that compaction ran, if its output is still all that the tablet has.
  std::optional<uint64_t> tidy_under;

  // With its table's peer, as of `flushed`. It stays when replication stops, to say that the SSTables may have a peer's
  // entries.
  std::optional<Standing> standing;

  TT_FIELDS(table, table_name, id, range, version, epoch, owner, claimed, sstables, redo, flushed, file_floor, horizon,
            split_off, joining, absorbed, trouble, homes, compacted, tidy_under, standing);

  // A tablet of a new table: empty, and waiting for an owner.
  static Descriptor Fresh(TableId table, std::string_view table_name, TabletId id, KeyRange range);
  // The same, but it starts with the range and the flushed data of `source`, whose SSTables it shares.
  static Descriptor Sharing(TableId table, std::string_view table_name, TabletId id, const Descriptor& source);
  // What `split_off` stands for.
  Descriptor LeftHalf() const;
  // What it becomes by taking over the rows of its left neighbour. Both must have been unloaded.
  Descriptor Absorbing(const Descriptor& left) const;
  // Its SSTables, less the parts that it has split off.
  std::vector<SstableRef> OwnSstables() const;
  RowVersion row() const { return {range.end, version}; }
  // `rows ["a", "m") of table "t"`.
  std::string Name() const;
};

// A descriptor as it is stored: a format version, then its encoding.
std::string EncodeDescriptor(const Descriptor& tablet);
absl::StatusOr<Descriptor> DecodeDescriptor(std::string_view bytes);
// NOT_FOUND for a row that is retired or absent.
absl::StatusOr<Descriptor> DecodeDescriptor(const Row& row);

// When a tablet is merged away or its table dropped, its row is retired: it loses its descriptor column, and keeps
// only its version, against late inserts. Whoever reads an index must pass over such rows, of which any number may
// come together; a read of kDescriptorColumn alone never meets them.
bool IsRetired(const Row& row);

}  // namespace tabletop::client
