// A run of sorted entries: the unit that is compressed, read and cached. docs/storage.md has the format.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "engine/runtime/status.h"
#include "engine/storage/entry.h"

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
  // DATA_LOSS if `bytes` are malformed, so that reading a Block cannot fail.
  static absl::StatusOr<std::shared_ptr<const Block>> Parse(std::string bytes);

  ByteCount memory() const { return sizeof(Block) + bytes_.size() + rows_.size() * sizeof(uint32_t); }

 private:
  friend class BlockReader;

  std::string bytes_;
  std::vector<uint32_t> rows_;  // Where each row starts.
};

// Moves forwards through a block, from before its first entry. Entries view the block: nothing is copied.
class BlockReader {
 public:
  explicit BlockReader(std::shared_ptr<const Block> block);

  // Each gives false at the end of the block.
  bool Next();
  // To the first entry at or after `target`, which must be ahead.
  bool Seek(const Key& target);

  const Entry& entry() const { return entry_; }

 private:
  std::shared_ptr<const Block> block_;
  std::string_view rest_;
  Entry entry_;
};

}  // namespace tabletop::storage
