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

// Two neighbours are about to be unloaded, so that `tablet` can take over the rows of `left`. It may come to nothing.
struct MergeStarted {
  static constexpr std::string_view kName = "master.merge-started";
  TabletId tablet;
  TabletId left;
  TT_FIELDS(tablet, left);
};

// `left` is held for the merge, which any master can now commit.
struct MergePrepared {
  static constexpr std::string_view kName = "master.merge-prepared";
  TabletId tablet;
  TabletId left;
  TT_FIELDS(tablet, left);
};

// The merge is committed. Both have stopped, and `tablet` will be served again, with `range`, like any other.
struct TabletsMerged {
  static constexpr std::string_view kName = "master.tablets-merged";
  TableId table;
  TabletId tablet;
  TabletId left;
  KeyRange range;
  TT_FIELDS(table, tablet, left, range);
};

// It was merged away, or its table dropped. Two masters may both say so.
struct TabletRetired {
  static constexpr std::string_view kName = "master.tablet-retired";
  TableId table;
  TabletId tablet;
  TT_FIELDS(table, tablet);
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

// The server has read one segment of a dead server's log, for all the tablets that need it.
struct SegmentSorted {
  static constexpr std::string_view kName = "tablet.segment-sorted";
  LogId log;
  uint64_t segment = 0;
  ByteCount bytes = 0;
  TT_FIELDS(log, segment, bytes);
};

// What the server has just told the master. It does so only when something has changed.
struct LoadReported {
  static constexpr std::string_view kName = "tablet.load-reported";
  ServerId server;
  double rate = 0;  // Requests a second, over all its tablets.
  TT_FIELDS(server, rate);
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
  bool major = false;
  TT_FIELDS(tablet, path, major);
};

struct HorizonAdvanced {
  static constexpr std::string_view kName = "tablet.horizon-advanced";
  TableId table;
  TabletId tablet;
  Timestamp horizon = 0;
  TT_FIELDS(table, tablet, horizon);
};

struct SplitStarted {
  static constexpr std::string_view kName = "tablet.split-started";
  TabletId tablet;
  bool by_load = false;  // Or else by size.
  TT_FIELDS(tablet, by_load);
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
