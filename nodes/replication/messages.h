// What tablets are asked about replication. Requests are routed like those for data.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "engine/storage/row_edit.h"
#include "nodes/client/pairing.h"

namespace tabletop::replication {

using client::Frontier;
using client::LinkId;

// All that one site wrote to some rows in a stretch of time, less what it has since deleted or overwritten.
struct Shipment {
  LinkId link;
  bool wins_ties = false;  // The sender's.
  KeyRange rows;
  uint64_t since = 0;                   // Excluded.
  uint64_t through = 0;                 // Included. The sender will stamp nothing else in these rows so early.
  std::vector<storage::RowEdit> edits;  // By row. Their stamps have no site, and their families' ids are the sender's.
  std::vector<Family> families;         // Those of the edits.
  Frontier seen;                        // What the sender had received.
  bool waiting = false;                 // It has changes that are not settled, and so needs a shipment in return.
  // To resynchronise, it lists the sorted fingerprints of all the cells that the sender has in these rows.
  bool lists = false;
  std::vector<uint64_t> cells;
  bool gave_up = false;  // It has dropped tombstones that were not settled, and so needs such a list in return.
  TT_FIELDS(link, wins_ties, rows, since, through, edits, families, seen, waiting, lists, cells, gave_up);
};

// Of the tablet that has `row`. FAILED_PRECONDITION unless the table is paired under `link`, as for the two below.
struct StandingRequest {
  static constexpr std::string_view kName = "tablet.Standing";
  struct Reply {
    KeyRange range;
    bool news = false;           // It has something to ship.
    uint64_t waiting_since = 0;  // See client::Standing.
    Duration lag{};              // How long ago that was.
    bool resynchronising = false;
    TT_FIELDS(range, news, waiting_since, lag, resynchronising);
  };

  TableId table;
  LinkId link;
  std::string row;
  Frontier delivered;        // What the caller knows the peer to have.
  Duration wait{};           // For news.
  bool was_waiting = false;  // If so, it is news enough that the tablet waits no more.
  TT_FIELDS(table, link, row, delivered, wait, was_waiting);
};

// Has the tablet log a change that changes nothing. Once that is settled, each site has all that the other had before.
struct TickRequest {
  static constexpr std::string_view kName = "tablet.Tick";
  struct Reply {
    KeyRange range;
    uint64_t time = 0;
    TT_FIELDS(range, time);
  };

  TableId table;
  LinkId link;
  std::string row;
  TT_FIELDS(table, link, row);
};

// The shipment is of rows from `row` on, within one tablet and of bounded size.
struct CollectRequest {
  static constexpr std::string_view kName = "tablet.Collect";
  using Reply = Shipment;
  TableId table;
  LinkId link;
  std::string row;
  Frontier delivered;
  TT_FIELDS(table, link, row, delivered);
};

// To the tablet that has the shipment's first row. Safe to repeat, however late.
struct DeliverRequest {
  static constexpr std::string_view kName = "tablet.Deliver";
  struct Reply {
    std::string end;  // Of the rows that it has taken.
    TT_FIELDS(end);
  };

  TableId table;
  Shipment shipment;
  TT_FIELDS(table, shipment);
};

}  // namespace tabletop::replication
