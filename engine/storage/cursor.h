#pragma once

#include <string_view>

#include "engine/runtime/status.h"
#include "engine/runtime/task.h"
#include "engine/storage/entry.h"

namespace tabletop::storage {

// Moves forwards through one layer's entries, starting with a Seek. Moving never waits: a cursor that needs bytes from
// a file stalls, and Load finishes the move. So the loops that use cursors are plain code, which can run on any thread.
class Cursor {
 public:
  // It ends before the row `end`, unless that is empty. The bytes must outlive it.
  explicit Cursor(std::string_view end) : end_(end) {}
  Cursor(const Cursor&) = delete;
  virtual ~Cursor() = default;

  // Null if it has stalled or ended. Valid until it moves.
  const Entry* entry() const { return entry_; }
  bool stalled() const { return stalled_; }
  bool EndsBefore(std::string_view row) const { return !end_.empty() && row >= end_; }

  virtual void Next() = 0;
  // To the first entry at or after `target`, which must be ahead, and whose bytes must last until the move is finished.
  virtual void Seek(const Key& target) = 0;
  // May stall again. After an error it stays stalled.
  virtual Task<absl::Status> Load() { co_return absl::OkStatus(); }

 protected:
  // Null is the end of the layer.
  void StandOn(const Entry* entry) {
    entry_ = entry == nullptr || EndsBefore(entry->key.row) ? nullptr : entry;
    stalled_ = false;
  }
  void Stall() {
    entry_ = nullptr;
    stalled_ = true;
  }

 private:
  std::string_view end_;
  const Entry* entry_ = nullptr;
  bool stalled_ = false;
};

}  // namespace tabletop::storage
