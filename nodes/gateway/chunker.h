#pragma once

#include <cstdint>
#include <protozero/pbf_writer.hpp>
#include <string>
#include <vector>

#include "nodes/client/scanner.h"

namespace tabletop::gateway {

// Turns a scan's pieces into ReadRowsResponses of about 1 MiB at most. It encodes them itself: building a message for
// each cell would cost more than the rest of the scan.
class Chunker {
 public:
  // Only while it is drained.
  void Add(client::Piece piece);

  // An open row's last cell is kept back, for it may turn out to be the one that commits the row.
  bool drained() const;
  // Between rows, as far as the client knows.
  bool idle() const { return !open_ && drained(); }
  // FAILED_PRECONDITION at a row that passes kMaxRowSize.
  absl::StatusOr<std::string> NextResponse();

  // About how much it holds.
  ByteCount backlog() const { return backlog_; }
  int64_t rows_committed() const { return rows_committed_; }
  int64_t cells_committed() const { return cells_committed_; }

 private:
  // What the client has had of the current row.
  struct Progress {
    int64_t cells = 0;
    ByteCount size = 0;
    std::string family;
    std::string qualifier;
  };

  void BeginCell(protozero::pbf_writer& chunk, const Row& row, const Cell& cell);
  void AddChunk(protozero::pbf_writer& response);

  std::vector<Row> rows_;
  bool open_ = false;
  bool reset_ = false;
  ByteCount backlog_ = 0;

  // The next to be sent.
  size_t row_ = 0;
  size_t cell_ = 0;
  size_t byte_ = 0;
  Progress sent_;

  int64_t rows_committed_ = 0;
  int64_t cells_committed_ = 0;
};

}  // namespace tabletop::gateway
