// What tablet servers are asked and tell about the upkeep of their tablets, as opposed to the data in them.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "nodes/client/descriptor.h"

namespace tabletop::client {

// Flushes the tablet that has `row`, and is routed like a request for data. The answer is a committed descriptor whose
// SSTables hold every write acknowledged before the first attempt, each with a range within the tablet's. Go on from
// its `range.end` to cover a table; after a merge, its `range.start` may lie before `row`.
struct FlushRequest {
  static constexpr std::string_view kName = "tablet.Flush";
  using Reply = Descriptor;
  TableId table;
  std::string row;
  bool major = false;    // Then also advance the age horizon, and rewrite the SSTables as one, without deleted data.
  uint64_t request = 0;  // Random, and the same for all attempts, so that a repeat waits for the work under way.
  TT_FIELDS(table, row, major, request);
};

// What a tablet is fit for. The master decides whether it happens.
enum class Wish {
  kNone,
  kSplit,  // It is busy, and some key would divide its load.
  kMerge,  // It has long been small and cold.
};

struct TabletLoad {
  TabletId tablet;
  double rate = 0;  // Requests a second.
  Wish wish = Wish::kNone;
  TT_FIELDS(tablet, rate, wish);
};

// Sent when it differs enough from the last. It leaves out idle tablets that wish for nothing.
struct LoadReport {
  static constexpr std::string_view kName = "master.LoadReport";
  using Reply = Empty;
  ServerId server;
  uint64_t sequence = 0;
  std::vector<TabletLoad> tablets;  // By id.
  TT_FIELDS(server, sequence, tablets);
};

// From a master that has just met the server, and so lacks its last report.
struct ReportAgainRequest {
  static constexpr std::string_view kName = "tablet.ReportAgain";
  using Reply = Empty;
  TT_FIELDS();
};

// Has a tablet split by load, if it still wishes to.
struct SplitHint {
  static constexpr std::string_view kName = "tablet.SplitHint";
  TabletId tablet;
  TT_FIELDS(tablet);
};

// Between tablet servers.

struct ClockRequest {
  static constexpr std::string_view kName = "tablet.Clock";
  struct Reply {
    WallTime now;
    TT_FIELDS(now);
  };
  TT_FIELDS();
};

// Asks for one tablet's records in a segment of a fenced log, from `from` on.
struct LogSliceRequest {
  static constexpr std::string_view kName = "tablet.LogSlice";
  struct Reply {
    std::vector<std::string> records;  // In the order of the log.
    std::optional<ByteCount> resume;   // The offset to ask from next, unless that was all.
    TT_FIELDS(records, resume);
  };
  RedoPoint from;
  TableId table;
  KeyRange range;
  TT_FIELDS(from, table, range);
};

}  // namespace tabletop::client
