// What tablet servers and the master answer. Requests for data name a table and a row, never a tablet: a server that
// does not serve the row just now says UNAVAILABLE, and the client looks again.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/model/mutation.h"
#include "nodes/client/descriptor.h"

namespace tabletop::client {

using ClientId = Id<struct ClientTag>;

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
  std::string row;
  ReadOptions options;
  TT_FIELDS(table, row, options);
};

struct MutateRequest {
  static constexpr std::string_view kName = "tablet.Mutate";
  struct Reply {
    ChangeResult result;
    // Set if the id is too old to judge: the tablet has forgotten sequences up to this one.
    std::optional<uint64_t> forgotten;
    TT_FIELDS(result, forgotten);
  };
  TableId table;
  MutationId id;
  RowChange change;
  TT_FIELDS(table, id, change);
};

// Reads from the start of `range`, and no further than the end of the tablet that holds it.
struct ScanRequest {
  static constexpr std::string_view kName = "tablet.Scan";
  struct Reply {
    std::vector<Row> rows;
    std::optional<std::string> resume;  // Where the rest of the range starts, if there is any.
    TT_FIELDS(rows, resume);
  };
  TableId table;
  KeyRange range;
  ReadOptions options;
  uint64_t row_limit = 0;
  uint64_t scan = 0;  // The same for all the requests of one scan.
  TT_FIELDS(table, range, options, row_limit, scan);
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
  TT_FIELDS(table);
};

// Answered once the tablet is flushed and recorded as having no owner.
struct UnloadRequest {
  static constexpr std::string_view kName = "tablet.Unload";
  using Reply = Descriptor;
  TabletId tablet;
  Epoch epoch;
  TT_FIELDS(tablet, epoch);
};

struct CreateTableRequest {
  static constexpr std::string_view kName = "master.CreateTable";
  using Reply = Empty;
  std::string name;
  std::vector<Family> families;  // The master gives them their ids.
  std::vector<std::string> splits;
  uint64_t creation = 0;  // The same for all attempts.
  TT_FIELDS(name, families, splits, creation);
};

}  // namespace tabletop::client
