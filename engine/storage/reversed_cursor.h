#pragma once

#include <memory>
#include <string>

#include "engine/storage/cursor.h"

namespace tabletop::storage {

// A layer's rows from last to first, each with its entries in their usual order. It finds the row before, goes to its
// start, and reads forwards, so it buffers no row.
class ReversedCursor final : public Cursor {
 public:
  // Starts at the last row.
  explicit ReversedCursor(std::unique_ptr<LayerCursor> layer);

  void Next() override;
  void Seek(const Key& target) override;
  // Only to a row that the layer has.
  void Jump(std::string_view row) override;
  Task<absl::Status> Load() override;
  ByteCount buffered_bytes() const override { return layer_->buffered_bytes(); }
  Stamp last_stamp() const override { return layer_->last_stamp(); }
  bool MayTrim(uint64_t row_hash) const override { return layer_->MayTrim(row_hash); }

 private:
  std::string_view row() const { return {after_row_.data(), after_row_.size() - 1}; }
  void EnterRow(std::string_view key);
  // Takes the next steps that need no wait.
  void Settle();

  std::unique_ptr<LayerCursor> layer_;
  std::string after_row_;  // KeyAfter the current row, which is where layer_ ends.
  bool in_row_ = false;    // Or looking for the one before.
};

}  // namespace tabletop::storage
