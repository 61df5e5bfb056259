#pragma once

#include <string>
#include <vector>

#include "nodes/client/descriptor.h"

namespace tabletop::client {

// What the lock cell knows of a snapshot.
struct SnapshotInfo {
  static constexpr const char* kDirectory = "/directory/snapshots/";

  SnapshotId id;
  std::string table_name;
  TableInfo table;       // As it was once every tablet had been flushed.
  std::string manifest;  // The path of its Manifest; empty while it is being taken.
  TT_FIELDS(id, table_name, table, manifest);

  bool settled() const { return !manifest.empty(); }
};

// A snapshot's tablets, in order. There may be too many for the lock cell, so this is kept in the file service.
struct Manifest {
  static constexpr const char* kDirectory = "/snapshots/";
  static constexpr char kFormat = 1;

  std::vector<Descriptor> tablets;
  TT_FIELDS(tablets);
};

}  // namespace tabletop::client
