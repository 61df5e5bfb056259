#pragma once

#include <string_view>

#include "engine/runtime/status.h"
#include "engine/runtime/task.h"
#include "engine/storage/entry.h"

namespace tabletop::storage {

// A KeyRange that views bytes which something else owns.
struct RowSpan {
  std::string_view start;
  std::string_view end;

  bool EndsBefore(std::string_view row) const { return !end.empty() && CompareBytes(row, end) >= 0; }
};

// Moves through one layer's entries, starting with a Jump. Moving never waits: a cursor that needs bytes from a file
// stalls, and Load finishes the move. So the loops that use cursors are plain code, which can run on any thread. The
// bytes that a move's argument views must last until it is finished.
class Cursor {
 public:
  Cursor() = default;
  Cursor(const Cursor&) = delete;
  virtual ~Cursor() = default;

  // Null if it has stalled or ended. Valid until it moves.
  const Entry* entry() const { return entry_; }
  bool stalled() const { return stalled_; }

  virtual void Next() = 0;
  // To the first entry at or after `target`, which must be ahead, in the current row.
  virtual void Seek(const Key& target) = 0;
  // To the first entry at or after the start of `row`, wherever that is.
  virtual void Jump(std::string_view row) = 0;
  // May stall again. After an error it stays stalled.
  virtual Task<absl::Status> Load() { co_return absl::OkStatus(); }
  // The bytes of files that it holds.
  virtual ByteCount buffered_bytes() const { return 0; }

  // None of its entries has a higher stamp.
  virtual Stamp last_stamp() const = 0;
  // False only if the row with this HashRow has no entry that Trims.
  virtual bool MayTrim(uint64_t row_hash) const = 0;

 protected:
  // Null is the end.
  void StandOn(const Entry* entry) {
    entry_ = entry;
    stalled_ = false;
  }
  void Stall() {
    entry_ = nullptr;
    stalled_ = true;
  }

 private:
  const Entry* entry_ = nullptr;
  bool stalled_ = false;
};

// A cursor on the entries of some rows, in the order in which they are stored.
class LayerCursor : public Cursor {
 public:
  explicit LayerCursor(RowSpan rows) : rows_(rows) {}

  const RowSpan& rows() const { return rows_; }
  void set_end(std::string_view end) { rows_.end = end; }

  // To any entry of the last row before `row`, or of the last of all if that is empty. It may be no later than the end.
  virtual void JumpBefore(std::string_view row) = 0;

 protected:
  void StandWithin(const Entry* entry) {
    StandOn(entry == nullptr || rows_.EndsBefore(entry->key.row) ? nullptr : entry);
  }

 private:
  RowSpan rows_;
};

}  // namespace tabletop::storage
