// What the master and the tablet servers tell the outside.
#pragma once

#include <string>
#include <string_view>

#include "nodes/client/descriptor.h"

namespace tabletop::client {

// From either.

struct DescriptorStored {
  static constexpr std::string_view kName = "catalog.descriptor-stored";
  TabletId tablet;
  uint64_t version = 0;
  Epoch epoch;
  TT_FIELDS(tablet, version, epoch);
};

// From the master.

struct MasterElected {
  static constexpr std::string_view kName = "master.elected";
  lock::SessionId session;
  TT_FIELDS(session);
};

struct ServerLost {
  static constexpr std::string_view kName = "master.server-lost";
  Server server;
  TT_FIELDS(server);
};

struct FenceStarted {
  static constexpr std::string_view kName = "master.fence-started";
  LogId log;
  TT_FIELDS(log);
};

// The log is final.
struct LogFenced {
  static constexpr std::string_view kName = "master.log-fenced";
  LogId log;
  uint64_t segments = 0;
  TT_FIELDS(log, segments);
};

struct TabletAssigned {
  static constexpr std::string_view kName = "master.tablet-assigned";
  TableId table;
  TabletId tablet;
  Epoch epoch;
  Server owner;
  TT_FIELDS(table, tablet, epoch, owner);
};

struct MoveStarted {
  static constexpr std::string_view kName = "master.move-started";
  TabletId tablet;
  Server from;
  TT_FIELDS(tablet, from);
};

struct TableCreated {
  static constexpr std::string_view kName = "master.table-created";
  TableId table;
  std::string name;
  TT_FIELDS(table, name);
};

struct GarbageCollected {
  static constexpr std::string_view kName = "master.garbage-collected";
  uint64_t files = 0;
  TT_FIELDS(files);
};

// From tablet servers.

struct ServerStarted {
  static constexpr std::string_view kName = "tablet.server-started";
  ServerId server;
  TT_FIELDS(server);
};

// The tablet's earlier owners left logs to replay.
struct RecoveryStarted {
  static constexpr std::string_view kName = "tablet.recovery-started";
  TableId table;
  TabletId tablet;
  TT_FIELDS(table, tablet);
};

// From now on the server answers for these rows, whenever its lease holds, until it stops or its process ends.
struct TabletServing {
  static constexpr std::string_view kName = "tablet.serving";
  ServerId server;
  TableId table;
  TabletId tablet;
  KeyRange range;
  bool recovered = false;  // Its last owner did not unload it.
  uint64_t replayed = 0;   // Log records.
  TT_FIELDS(server, table, tablet, range, recovered, replayed);
};

struct TabletStopped {
  static constexpr std::string_view kName = "tablet.stopped";
  ServerId server;
  TableId table;
  TabletId tablet;
  TT_FIELDS(server, table, tablet);
};

struct LoadFailed {
  static constexpr std::string_view kName = "tablet.load-failed";
  TableId table;
  TabletId tablet;
  KeyRange range;
  std::string reason;
  TT_FIELDS(table, tablet, range, reason);
};

struct FlushStarted {
  static constexpr std::string_view kName = "tablet.flush-started";
  TabletId tablet;
  TT_FIELDS(tablet);
};

struct TabletFlushed {
  static constexpr std::string_view kName = "tablet.flushed";
  TabletId tablet;
  std::string path;
  TT_FIELDS(tablet, path);
};

struct CompactionStarted {
  static constexpr std::string_view kName = "tablet.compaction-started";
  TabletId tablet;
  TT_FIELDS(tablet);
};

struct TabletCompacted {
  static constexpr std::string_view kName = "tablet.compacted";
  TabletId tablet;
  std::string path;
  TT_FIELDS(tablet, path);
};

struct SplitStarted {
  static constexpr std::string_view kName = "tablet.split-started";
  TabletId tablet;
  TT_FIELDS(tablet);
};

// The rows of `tablet` below `key` now belong to `left`, on the same server.
struct TabletSplit {
  static constexpr std::string_view kName = "tablet.split";
  ServerId server;
  TableId table;
  TabletId tablet;
  TabletId left;
  std::string key;
  TT_FIELDS(server, table, tablet, left, key);
};

// The log goes on in this segment.
struct LogRolled {
  static constexpr std::string_view kName = "tablet.log-rolled";
  LogId log;
  uint64_t segment = 0;
  TT_FIELDS(log, segment);
};

}  // namespace tabletop::client
