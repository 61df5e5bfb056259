// What the master tells the outside about administration. TableCreated is in events.h.
//
// Each follows the step that it reports, so a master that dies in between leaves it unsaid.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "nodes/client/table.h"

namespace tabletop::client {

// A step of some request is stored in the lock cell.
struct EntryStored {
  static constexpr std::string_view kName = "master.entry-stored";
  std::string path;
  TT_FIELDS(path);
};

// Every tablet server now acts on this version.
struct TableAltered {
  static constexpr std::string_view kName = "master.table-altered";
  TableId table;
  uint64_t version = 0;
  TT_FIELDS(table, version);
};

// The table may be dropped at any moment from now on: its tablets unloaded, its rows retired and its files removed.
// Unlike the others, this comes before its step, and is never left unsaid.
struct DropStarted {
  static constexpr std::string_view kName = "master.drop-started";
  TableId table;
  TT_FIELDS(table);
};

// No tablet server serves the table any more.
struct TableDropped {
  static constexpr std::string_view kName = "master.table-dropped";
  TableId table;
  TT_FIELDS(table);
};

struct SnapshotStarted {
  static constexpr std::string_view kName = "master.snapshot-started";
  SnapshotId snapshot;
  TableId table;
  TT_FIELDS(snapshot, table);
};

// These files, the manifest and the SSTables, must stay until the snapshot's SnapshotDeleteStarted.
struct SnapshotTaken {
  static constexpr std::string_view kName = "master.snapshot-taken";
  SnapshotId snapshot;
  std::string name;
  std::vector<std::string> files;
  TT_FIELDS(snapshot, name, files);
};

// Like DropStarted, this comes before its step. It may even come before the snapshot's SnapshotTaken.
struct SnapshotDeleteStarted {
  static constexpr std::string_view kName = "master.snapshot-delete-started";
  SnapshotId snapshot;
  TT_FIELDS(snapshot);
};

// The tablets of a new table, or of a restored one, are about to be added to the catalog.
struct CreationStarted {
  static constexpr std::string_view kName = "master.creation-started";
  TableId table;
  SnapshotId restored_from;  // If any.
  TT_FIELDS(table, restored_from);
};

}  // namespace tabletop::client
