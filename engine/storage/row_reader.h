#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "engine/model/row.h"
#include "engine/storage/cell_cursor.h"
#include "engine/storage/compiled_filter.h"

namespace tabletop::storage {

// ReadOptions that have been checked against a schema, and compiled.
struct ReadPlan {
  // `options` must outlive the result.
  static absl::StatusOr<ReadPlan> Make(const ReadOptions& options, const Schema& schema);

  FamilySet families;  // Only those that can make a difference.
  Sieve::Options sifting;
  std::unique_ptr<CompiledFilter> filter;
};

// Takes a row's cells from a cursor and through a filter. It can stop anywhere in the row, and go on later.
class RowReader {
 public:
  enum class Stop : uint8_t { kRowEnd, kStall, kLimit };

  RowReader(const Snapshot& snapshot, ReadPlan plan, Order order)
      : cursor_(snapshot, std::move(plan.families), plan.sifting, order), filter_(std::move(plan.filter)) {}

  // For moving between rows, and for Load.
  CellCursor& cursor() { return cursor_; }
  const CellCursor& cursor() const { return cursor_; }

  void StartRow();
  // Adds to `cells`, and their size to `bytes`. It adds none once that has reached `byte_limit`, and also stops when
  // the cursor's work reaches `work_limit`.
  Stop Gather(std::vector<Cell>& cells, ByteCount& bytes, ByteCount byte_limit, ByteCount work_limit = UINT64_MAX);

 private:
  void TakeCell();
  void StartNextPass();

  CellCursor cursor_;
  std::unique_ptr<CompiledFilter> filter_;
  size_t copies_left_ = 0;  // Of the cell that the cursor is on.
  Place wanted_;            // After that cell.
};

}  // namespace tabletop::storage
