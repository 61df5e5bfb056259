// A run of sorted entries: the unit that is compressed, read and cached. docs/storage.md has the format.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "engine/runtime/status.h"
#include "engine/storage/entry.h"
#include "engine/storage/row_index.h"

namespace tabletop::storage {

class BlockBuilder {
 public:
  BlockBuilder() = default;
  BlockBuilder(const BlockBuilder&) = delete;

  void Add(const Entry& entry);
  // Starts a new block. last() stays.
  void Clear() { bytes_.clear(); }

  std::string_view bytes() const { return bytes_; }
  const Key& last() const { return last_; }

 private:
  std::string bytes_;
  std::string row_;
  std::string qualifier_;
  Key last_;  // Views the two above.
};

class Block {
 public:
  // What a section's index says of one of its blocks.
  struct Outline {
    Key after;  // The last of the block before.
    std::string_view first_row;
    Key last;
  };

  // DATA_LOSS if `bytes` are malformed, so that reading a Block cannot fail. With an outline, also unless the entries
  // are such as a store writes, and ascend as it says: a checksum does not vouch for the memory of whoever made it.
  static absl::StatusOr<std::shared_ptr<const Block>> Parse(std::string bytes, const Outline* outline = nullptr);

  // A block of that row's entries alone.
  std::shared_ptr<const Block> Extract(std::string_view row) const;

  ByteCount memory() const {
    return sizeof(Block) + bytes_.size() + rows_.size() * sizeof(uint32_t) + index_.memory() +
           waypoints_.size() * sizeof(Waypoint);
  }

 private:
  friend class BlockReader;

  // Every so many entries of a long row: where one starts, and where those that spell out its row and its column do.
  struct Waypoint {
    uint32_t row = 0;
    uint32_t column = 0;
    uint32_t entry = 0;
  };

  // Gives the bytes after the waypoint's entry.
  std::string_view ReadAt(const Waypoint& waypoint, Entry& entry) const;
  void SetRows(std::span<const uint32_t> starts);
  std::string_view RowAt(size_t index) const;
  // How many of its rows come before `row`.
  size_t RowsBefore(std::string_view row) const;
  // Its bytes from the start of that row, which may be one past the last.
  std::string_view FromRow(size_t index) const;

  std::string bytes_;
  std::vector<uint32_t> rows_;  // Where each starts.
  RowIndex index_;
  std::vector<Waypoint> waypoints_;
};

// Moves through a block, from before its first entry. Entries view the block: nothing is copied.
class BlockReader {
 public:
  explicit BlockReader(std::shared_ptr<const Block> block);

  // Each gives false at the end of the block.
  bool Next();
  // To the first entry at or after `target`, which must be ahead.
  bool Seek(const Key& target);
  // To the start of the last row before `row`, or of the last of all if that is empty.
  bool JumpBefore(std::string_view row);
  void Rewind();
  // A hint that it is about to pass that many bytes.
  void LookAhead(ByteCount bytes) const;

  ByteCount memory() const { return block_->memory(); }
  const Entry& entry() const { return entry_; }

 private:
  // To the last waypoint before `target`, if that is ahead.
  void Approach(const Key& target);

  std::shared_ptr<const Block> block_;
  std::string_view rest_;
  Entry entry_;
};

}  // namespace tabletop::storage
