#pragma once

#include <deque>
#include <optional>
#include <string>
#include <vector>

#include "engine/model/row_set.h"
#include "engine/runtime/task.h"
#include "nodes/client/messages.h"

namespace tabletop::client {

class Client;

struct Query {
  std::string table;
  RowSet rows = RowSet::All();
  ReadOptions options;
  bool reversed = false;   // Keys descend; the cells of a row keep their order.
  uint64_t row_limit = 0;  // Counts the rows that are returned; 0 is none.
};

// Some rows, of which the first and the last may be parts. Cells are always whole.
struct Piece {
  // The row that the last piece left open was lost with its server. Discard what came of it: if it still exists, it
  // comes again from its first cell.
  bool reset = false;
  // If the last piece left a row open, and there is no reset, the first of these goes on with it, perhaps by no cells.
  std::vector<Row> rows;
  bool open = false;  // The last of them may have more cells.
};

// Reads rows in order, a reply of bounded size at a time. Each row is read atomically, and a row that is there
// throughout comes exactly once; the scan as a whole is not a snapshot. It never goes on into a table that has taken
// its table's name. Use Next or the calls that give pieces, not both, and one call at a time; after an error, any may
// be called again.
class Scanner {
 public:
  Scanner(Client& client, Query query);
  // An empty range has no rows.
  Scanner(Client& client, std::string table, KeyRange range, ReadOptions options = {}, uint64_t row_limit = 0);

  bool done() const { return refusal_.ok() && ranges_.empty(); }
  // The next rows, whole; none only when the scan is done. FAILED_PRECONDITION at one that passes kMaxRowSize.
  Task<absl::StatusOr<std::vector<Row>>> Next(Time deadline);
  // The same in bounded memory, for rows of any width. It has no rows only on a reset, or when the scan is done.
  Task<absl::StatusOr<Piece>> NextPiece(Time deadline);
  // What one reply brings, which may be nothing. The scan must not be done.
  Task<absl::StatusOr<Piece>> Step(Time deadline);
  // A key that the scan has passed, with all those before it; empty if there is none to give.
  std::string LastScanned() const;
  // How much it holds of a large cell that is still coming.
  ByteCount gathered() const { return open_.cut ? open_.cut->value.size() : 0; }

 private:
  using Reply = ScanRequest::Reply;

  // A row whose snapshot a server is holding.
  struct OpenRow {
    Address server;
    HoldId hold;
    bool shown = false;       // The caller has had some of it.
    std::optional<Cell> cut;  // A cell whose value is still coming.
  };

  Task<absl::StatusOr<Reply>> Fetch(Time deadline);
  // Nothing if the row is lost.
  Task<absl::StatusOr<std::optional<Reply>>> FetchMoreOfRow(Time deadline);
  void ChooseRanges();
  void Advance(const std::optional<std::string>& resume);
  Piece Accept(Reply reply);

  Client& client_;
  std::string table_;
  absl::Status refusal_;
  std::deque<KeyRange> ranges_;  // What is left, an open row included, in the order of reading.
  uint64_t rows_left_;
  ScanRequest request_;
  bool begun_ = false;
  OpenRow open_;

  std::optional<Row> partial_;  // What Next has had of the open row.
  ByteCount partial_size_ = 0;
};

}  // namespace tabletop::client
