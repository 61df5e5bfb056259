#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "engine/storage/block.h"
#include "engine/storage/family_set.h"
#include "engine/storage/sstable_format.h"

namespace tabletop::storage {

// Turns sorted entries into an SSTable's bytes, one section after another. It does no I/O, so it can run on any thread.
class SstableBuilder {
 public:
  // `group` leaves nothing to the server's settings. A section that gets no entries is left out.
  void StartSection(const LocalityGroup& group);
  void Add(const Entry& entry);
  void EndSection();
  void Finish(Stamp last_stamp, std::string attachment);

  // The next bytes of the file. They may be taken at any time.
  ByteCount output_size() const { return output_.size(); }
  std::string TakeOutput();

 private:
  struct OpenSection {
    LocalityGroup group;
    SectionIndex index;
    FamilySet families;
    BlockBuilder block;
    BlockBuilder bounds;
    std::vector<uint64_t> row_hashes;
    std::vector<uint64_t> trimmed_rows;
    ByteCount row_position = 0;  // The size of the entries before the current row.
    ByteCount landmark_gap = 0;

    void StartRow(std::string_view row);
    void ThinLandmarks();
  };

  ByteCount file_size() const { return taken_ + output_.size(); }
  void EndBlock();

  std::unique_ptr<OpenSection> section_;
  Directory directory_;
  std::vector<uint64_t> uncovering_rows_;
  std::string output_;
  ByteCount taken_ = 0;
};

}  // namespace tabletop::storage
