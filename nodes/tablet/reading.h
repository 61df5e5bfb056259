#pragma once

#include <optional>
#include <string>

#include "engine/storage/row_stream.h"
#include "nodes/client/messages.h"

namespace tabletop::tablet {

// Cuts one request's read of a snapshot into replies of bounded size. The first has any number of rows. If the last of
// them is too wide to fit, the others finish that row and go no further, so that the snapshot can be let go.
class Reading {
 public:
  using Reply = client::ScanRequest::Reply;

  // `tablet` is the range that the snapshot covers.
  Reading(storage::RowStream stream, const client::ScanRequest& request, const KeyRange& tablet);

  // Each has about `size` bytes, and at most three times that, apart from keys and names. Call Next while open.
  Task<absl::StatusOr<Reply>> First(ByteCount size);
  Task<absl::StatusOr<Reply>> Next(ByteCount size);
  // First, and then all the rest.
  Task<absl::StatusOr<Reply>> Whole();

  bool open() const { return unfinished_ || next_cell_ < row_.cells.size(); }

 private:
  void AddPiece(Reply& reply, ByteCount size);
  std::string Past(const std::string& row) const { return reversed_ ? row : KeyAfter(row); }

  storage::RowStream stream_;
  bool reversed_;
  uint64_t row_limit_;
  std::optional<std::string> edge_;  // Where the request leaves the tablet, if it does.

  Row row_;  // What has been read of the open row, and not all sent.
  size_t next_cell_ = 0;
  size_t next_byte_ = 0;     // Of that cell's value.
  bool unfinished_ = false;  // The stream has more of it.
};

}  // namespace tabletop::tablet
