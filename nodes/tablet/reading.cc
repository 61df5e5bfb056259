#include "nodes/tablet/reading.h"

#include <algorithm>
#include <iterator>

namespace tabletop::tablet {

Reading::Reading(storage::RowStream stream, const client::ScanRequest& request, const KeyRange& tablet)
    : stream_(std::move(stream)), reversed_(request.reversed), row_limit_(request.row_limit) {
  const KeyRange asked = request.Hull();
  if (reversed_ && asked.start < tablet.start) edge_ = tablet.start;
  if (!reversed_ && !tablet.end.empty() && asked.Contains(tablet.end)) edge_ = tablet.end;
}

Task<absl::StatusOr<Reading::Reply>> Reading::First(ByteCount size) {
  storage::RowBatch batch;
  while (batch.rows.empty() && batch.last_scanned.empty() && !stream_.done()) {
    CO_ASSIGN_OR_RETURN(batch, co_await stream_.Next(size));
  }
  Reply reply{std::move(batch.rows)};
  if (batch.unfinished || (!reply.rows.empty() && reply.rows.back().Size() > 2 * size)) {
    row_ = std::move(reply.rows.back());
    unfinished_ = batch.unfinished;
    reply.rows.pop_back();
    AddPiece(reply, size);
  } else if (stream_.done() && (row_limit_ == 0 || reply.rows.size() < row_limit_)) {
    reply.resume = edge_;
  } else {
    reply.resume = Past(stream_.done() ? reply.rows.back().key : batch.last_scanned);
  }
  co_return reply;
}

Task<absl::StatusOr<Reading::Reply>> Reading::Next(ByteCount size) {
  if (next_cell_ == row_.cells.size()) {
    CO_ASSIGN_OR_RETURN(storage::RowBatch batch, co_await stream_.Next(size));
    TT_CHECK(!batch.rows.empty() && batch.rows.front().key == row_.key);
    row_ = std::move(batch.rows.front());
    next_cell_ = 0;
    unfinished_ = batch.unfinished && batch.rows.size() == 1;
  }
  Reply reply;
  AddPiece(reply, size);
  co_return reply;
}

Task<absl::StatusOr<Reading::Reply>> Reading::Whole() {
  static_assert(kMaxRowSize >= kMaxValueSize, "so that no value is cut");
  CO_ASSIGN_OR_RETURN(Reply reply, co_await First(kMaxRowSize));
  while (open()) {
    CO_ASSIGN_OR_RETURN(Reply more, co_await Next(kMaxRowSize));
    std::ranges::move(more.rows.front().cells, std::back_inserter(reply.rows.back().cells));
    reply.resume = std::move(more.resume);
  }
  if (!reply.rows.empty() && reply.rows.back().cells.empty()) reply.rows.pop_back();
  co_return reply;
}

void Reading::AddPiece(Reply& reply, ByteCount size) {
  Row& piece = reply.rows.emplace_back(Row{row_.key});
  for (ByteCount bytes = 0; next_cell_ < row_.cells.size() && bytes < size; bytes += piece.cells.back().Size()) {
    Cell& cell = row_.cells[next_cell_];
    reply.cut = cell.value.size() - next_byte_ > size;
    if (reply.cut) {
      piece.cells.push_back(
          {cell.family, cell.qualifier, cell.timestamp, cell.value.substr(next_byte_, size), cell.label});
      next_byte_ += size;
      break;
    }
    if (next_byte_ > 0) cell.value = cell.value.substr(std::exchange(next_byte_, 0));
    piece.cells.push_back(std::move(cell));
    ++next_cell_;
  }
  reply.resume = !open() ? Past(row_.key) : reversed_ ? KeyAfter(row_.key) : row_.key;
}

}  // namespace tabletop::tablet
