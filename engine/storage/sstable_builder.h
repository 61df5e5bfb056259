#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "engine/storage/block.h"
#include "engine/storage/settings.h"
#include "engine/storage/sstable_format.h"

namespace tabletop::storage {

// Turns sorted entries into an SSTable's bytes. It does no I/O, so it can run on any thread.
class SstableBuilder {
 public:
  explicit SstableBuilder(const Settings& settings)
      : block_size_(settings.block_size), compression_level_(static_cast<int>(settings.compression_level)) {}

  void Add(const Entry& entry);
  void Finish(Stamp last_stamp, std::string attachment);

  // The next bytes of the file. They may be taken at any time.
  ByteCount output_size() const { return output_.size(); }
  std::string TakeOutput();

 private:
  ByteCount file_size() const { return taken_ + output_.size(); }
  void StartRow(std::string_view row);
  void ThinLandmarks();
  void EndBlock();

  ByteCount block_size_;
  int compression_level_;
  BlockBuilder block_;
  BlockBuilder bounds_;
  Directory directory_;
  std::vector<uint64_t> row_hashes_;
  ByteCount row_position_ = 0;  // The size of the entries before the current row.
  ByteCount landmark_gap_ = 0;
  std::string output_;
  ByteCount taken_ = 0;
};

}  // namespace tabletop::storage
