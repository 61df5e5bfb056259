#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string_view>

#include "engine/storage/block.h"
#include "engine/storage/cursor.h"
#include "engine/storage/section.h"

namespace tabletop::storage {

// How blocks are fetched.
struct Access {
  static constexpr ByteCount kMaxReadahead = kMiB;

  ByteCount readahead = 0;  // The size of the first read from a file. Later ones are larger.
  bool use_cache = true;    // Must be off for a cursor that moves on another thread.
  bool one_row = false;     // It reads only its first row, and so can use Bloom filters and the scan cache.
};

// It reads no block whose rows are all outside what it is asked for.
class SectionCursor final : public LayerCursor {
 public:
  // `file` is a name for errors.
  SectionCursor(const Section& section, std::string_view file, RowSpan rows, Access access)
      : LayerCursor(rows), section_(section), file_(file), access_(access) {}

  void Next() override;
  void Seek(const Key& target) override;
  void Jump(std::string_view row) override;
  void JumpBefore(std::string_view row) override;
  // DATA_LOSS or UNAVAILABLE.
  Task<absl::Status> Load() override;
  ByteCount buffered_bytes() const override { return window_.bytes.size() + (reader_ ? reader_->memory() : 0); }
  Stamp last_stamp() const override { return section_.last_stamp_; }
  bool MayTrim(uint64_t row_hash) const override;

 private:
  void GoToBlock(size_t block);
  void Advance();
  bool Wants(size_t block) const;
  bool BlockHasWholeRow() const;
  // False if `block` is null.
  bool Enter(std::shared_ptr<const Block> block);
  // The places to get block_ from, quickest first. Each gives null if it is not there, or is damaged.
  std::shared_ptr<const Block> BlockInMemory();
  std::shared_ptr<const Block> RowInCache();
  std::shared_ptr<const Block> BlockInWindow();
  Task<absl::Status> FillWindow();

  const Section& section_;
  std::string_view file_;
  Access access_;
  size_t block_ = 0;
  std::optional<BlockReader> reader_;       // Of block_, once it is entered.
  std::optional<Key> target_;               // Of an unfinished Seek or Jump.
  std::optional<std::string_view> before_;  // Of an unfinished JumpBefore.
  Window window_;                           // Packed blocks, as they were last read.
  absl::Status status_;
};

}  // namespace tabletop::storage
