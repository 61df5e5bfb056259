#pragma once

#include <memory>
#include <string>
#include <vector>

#include "engine/model/key_range.h"
#include "engine/storage/cache.h"
#include "engine/storage/file.h"
#include "engine/storage/sstable_format.h"

namespace tabletop::storage {

class Section;

// An open file of sorted entries, which never changes. Its directory is in memory, and its blocks come on demand.
// Damage to any byte gives DATA_LOSS, from Open or from the read that needs that byte.
class Sstable {
 public:
  // Takes one read, or two for a large directory, and more for a large in-memory group. A small file comes whole in
  // the first, and goes into `cache`.
  static Task<absl::StatusOr<std::shared_ptr<const Sstable>>> Open(std::unique_ptr<Source> source, Cache& cache);

  Sstable(const Sstable&) = delete;
  ~Sstable();

  // Bytes that the writer stored here, and that mean nothing to the engine.
  const std::string& attachment() const { return directory_.attachment; }
  // The highest stamp that went into it, even if that entry has been dropped.
  Stamp last_stamp() const { return directory_.last_stamp; }
  ByteCount file_size() const { return source_->size(); }
  // About the size of its entries in `range`. The estimates add up when a range is split.
  ByteCount BytesWithin(const KeyRange& range) const;

  // Its sections are not in here, but open.
  const Directory& directory() const { return directory_; }
  const std::vector<std::unique_ptr<Section>>& sections() const { return sections_; }

 private:
  explicit Sstable(std::unique_ptr<Source> source);

  std::unique_ptr<Source> source_;
  Directory directory_;
  std::vector<std::unique_ptr<Section>> sections_;
};

}  // namespace tabletop::storage
