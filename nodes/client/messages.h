// What tablet servers and the master answer. Requests for data name a table and a row, never a tablet: a server that
// does not serve the row just now says UNAVAILABLE, and the client looks again. RESOURCE_EXHAUSTED means to
// ask the same server later, and ABORTED that the table has been dropped.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/model/mutation.h"
#include "engine/model/row_set.h"
#include "nodes/client/descriptor.h"
#include "nodes/client/spot.h"

namespace tabletop::client {

using ClientId = Id<struct ClientTag>;

// The keys of METADATA hold users' keys, and the root's hold METADATA's.
constexpr ByteCount MaxKeySize(bool index) { return kMaxRowKeySize + (index ? kKiB : 0); }

// Names a mutation across all its attempts.
struct MutationId {
  ClientId client;
  uint64_t sequence = 0;   // Rising, and no lower than the client's wall clock in microseconds.
  uint64_t watermark = 0;  // The client waits for none of its mutations below this, so they can be forgotten.
  TT_FIELDS(client, sequence, watermark);
};

struct ReadRowRequest {
  static constexpr std::string_view kName = "tablet.ReadRow";
  using Reply = Row;
  TableId table;
  std::string principal;
  std::string row;
  ReadOptions options;
  TT_FIELDS(table, principal, row, options);
};

struct MutateRequest {
  static constexpr std::string_view kName = "tablet.Mutate";
  struct Reply {
    ChangeResult result;
    // Set if the id is too old to judge: the tablet has forgotten sequences up to this one.
    std::optional<uint64_t> forgotten;
    // The size of the result's cells, if they were left out for want of room. A repeat with more room gets them.
    std::optional<ByteCount> withheld;
    TT_FIELDS(result, forgotten, withheld);
  };
  TableId table;
  std::string principal;
  MutationId id;
  RowChange change;
  ByteCount room = 0;  // The largest result that the client has allowed time for.
  TT_FIELDS(table, principal, id, change, room);
};

// Mutations that have only their server in common. Each fares as if it had come alone.
struct BatchRequest {
  static constexpr std::string_view kName = "tablet.Batch";
  struct Outcome {
    MutateRequest::Reply reply;
    absl::StatusCode code = absl::StatusCode::kOk;
    std::string error;
    TT_FIELDS(reply, code, error);

    static Outcome Pack(absl::StatusOr<MutateRequest::Reply> reply) {
      if (reply.ok()) return {*std::move(reply)};
      return {.code = reply.status().code(), .error = std::string(MessageOf(reply.status()))};
    }
    absl::StatusOr<MutateRequest::Reply> Unpack() && {
      if (code != absl::StatusCode::kOk) return absl::Status(code, error);
      return std::move(reply);
    }
  };
  struct Reply {
    std::vector<Outcome> outcomes;
    TT_FIELDS(outcomes);
  };
  std::vector<MutateRequest> mutations;
  TT_FIELDS(mutations);
};

using ScanId = Id<struct ScanTag>;
// A server's name for the snapshot from which it is sending one wide row.
using HoldId = Id<struct HoldTag>;

// Reads from the near end of `ranges`, and no further than the tablet that holds it.
struct ScanRequest {
  static constexpr std::string_view kName = "tablet.Scan";
  struct Reply {
    std::vector<Row> rows;
    // Unless it finished the ranges, the bound of what is left: the new start, or in reverse the new end.
    std::optional<std::string> resume;
    HoldId hold;       // The last row is not whole. Ask for more of it, or start it again from `resume`.
    bool cut = false;  // Nor is its last cell's value.
    TT_FIELDS(rows, resume, hold, cut);
  };
  TableId table;
  std::string principal;
  std::vector<KeyRange> ranges;  // Ascending, apart and not empty.
  ReadOptions options;
  bool reversed = false;
  uint64_t row_limit = 0;
  ScanId scan;        // With none, the server keeps nothing, and so sends rows whole.
  uint64_t step = 0;  // Rises with each request of the scan that is not a mere repeat.
  TT_FIELDS(table, principal, ranges, options, reversed, row_limit, scan, step);

  KeyRange Hull() const { return {ranges.front().start, ranges.back().end}; }
  Spot Entrance() const { return Spot::Entering(reversed ? ranges.back() : ranges.front(), reversed); }
};

// The reply has one row: the next piece of the one that is held. UNAVAILABLE if it is held no more.
struct MoreOfRowRequest {
  static constexpr std::string_view kName = "tablet.MoreOfRow";
  using Reply = ScanRequest::Reply;
  ScanId scan;
  uint64_t step = 0;
  HoldId hold;
  TT_FIELDS(scan, step, hold);
};

// Of the tablet that has `row`. The last sample is its end, and offsets count from its start.
struct SampleKeysRequest {
  static constexpr std::string_view kName = "tablet.SampleKeys";
  struct Reply {
    std::vector<KeySample> samples;
    TT_FIELDS(samples);
  };
  TableId table;
  std::string principal;
  std::string row;
  ByteCount spacing = 0;
  TT_FIELDS(table, principal, row, spacing);
};

// Answered once the server has claimed the tablet; it then opens it, or hands it back.
struct LoadRequest {
  static constexpr std::string_view kName = "tablet.Load";
  using Reply = Empty;
  Descriptor tablet;  // As the master recorded it, with this incarnation as its owner.
  Address master;
  TT_FIELDS(tablet, master);
};

// A hint to the master, which would otherwise find out at its next survey.
struct TabletReleased {
  static constexpr std::string_view kName = "master.TabletReleased";
  TableId table;
  ServerId stopping;  // The sender, if it will take no more tablets.
  TT_FIELDS(table, stopping);
};

// Answered once the tablet is flushed and recorded as having no owner.
struct UnloadRequest {
  static constexpr std::string_view kName = "tablet.Unload";
  using Reply = Descriptor;
  TabletId tablet;
  Epoch epoch;
  TT_FIELDS(tablet, epoch);
};

}  // namespace tabletop::client
