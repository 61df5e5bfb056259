#pragma once

#include <cstddef>
#include <optional>
#include <string>

#include "engine/storage/block.h"
#include "engine/storage/cursor.h"
#include "engine/storage/layers.h"

namespace tabletop::storage {

// How blocks are fetched.
struct Access {
  static constexpr ByteCount kMaxReadahead = kMiB;

  ByteCount readahead = 0;  // The size of the first read from a file. Each later one is larger.
  bool use_cache = true;    // Must be off for a cursor that moves on another thread.
};

// It reads no block whose rows are all outside what it is asked for.
class SstableCursor final : public Cursor {
 public:
  SstableCursor(const SstableRef& ref, std::string_view end, Access access)
      : Cursor(end), sstable_(*ref.sstable), name_(ref.name), access_(access) {}

  void Next() override { Advance(); }
  void Seek(const Key& target) override;
  Task<absl::Status> Load() override;

 private:
  void Advance();
  bool Wants(size_t block) const;
  bool EnterBlock();
  Task<absl::Status> FillWindow();

  const Sstable& sstable_;
  std::string_view name_;
  Access access_;
  size_t block_ = 0;
  std::optional<BlockReader> reader_;  // Of block_, once it is entered.
  std::optional<Key> target_;          // Of an unfinished Seek.
  std::string window_;                 // Packed blocks, as they were last read.
  ByteCount window_start_ = 0;
  absl::Status status_;
};

}  // namespace tabletop::storage
