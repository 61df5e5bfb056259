#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "engine/model/row.h"
#include "engine/model/row_set.h"
#include "engine/runtime/env.h"

namespace tabletop::storage {

class Snapshot;

// Of rows. The cells within a row are always in the same order.
enum class Order : uint8_t { kAscending, kDescending };

struct RowBatch {
  std::vector<Row> rows;
  // The last of `rows` is only a piece, and the next batch starts with the next piece. Any piece may have no cells;
  // if none has any, the row does not exist. Only this stream can finish the row as it was.
  bool unfinished = false;
  // The last row that the stream has finished with, returned or not; empty before the first. A new read may start
  // just past it.
  std::string last_scanned;
};

// What a stream has cost so far.
struct ReadCost {
  uint64_t entries = 0;               // Cells and tombstones passed, in any layer.
  ByteCount peak_buffered_bytes = 0;  // One batch, and the blocks that the stream held to make it.
};

// Rows from one snapshot of a Store, in bounded memory however many or wide they are. Store::Read makes it. While it
// lives it holds that snapshot's memtables and SSTables.
class RowStream {
 public:
  static absl::StatusOr<RowStream> Open(Env& env, Snapshot snapshot, const RowSet& rows, ReadOptions options,
                                        Order order, uint64_t row_limit);

  RowStream(RowStream&&) noexcept;
  RowStream& operator=(RowStream&&) noexcept;
  ~RowStream();

  // A batch ends between rows once it has `byte_limit` bytes, and inside a row that alone has that many. It also ends
  // after a bounded amount of work, perhaps with no rows. One call at a time, and none after one that failed or was
  // cancelled.
  Task<absl::StatusOr<RowBatch>> Next(ByteCount byte_limit);
  // It has given its last row, or as many as its limit.
  bool done() const;
  ReadCost cost() const;

 private:
  class State;

  explicit RowStream(std::unique_ptr<State> state);

  std::unique_ptr<State> state_;
};

}  // namespace tabletop::storage
