// What the writer and the reader of an SSTable agree on. A file is its sections' blocks, its directory and a footer.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/model/schema.h"
#include "engine/runtime/fields.h"
#include "engine/runtime/status.h"

namespace tabletop::storage {

// A row, and the size of its section's entries before it.
struct Landmark {
  std::string row;
  ByteCount position = 0;
  TT_FIELDS(row, position);
};

struct SectionIndex {
  std::vector<FamilyId> families;     // Those that it has entries of, which no other section has.
  std::string bounds;                 // A block with two keys for each data block: its first and its last.
  ByteCount start = 0;                // Of its first block, in the file.
  std::vector<ByteCount> block_ends;  // Likewise.
  std::vector<Landmark> landmarks;    // A few, evenly spread, with the first row and the last.
  ByteCount data_bytes = 0;           // The size of all its entries.
  std::optional<std::string> filter;
  bool in_memory = false;
  std::optional<std::string> trimmed_rows;  // A Bloom filter of those with an entry that Trims. Older files have none.
  TT_FIELDS(families, bounds, start, block_ends, landmarks, data_bytes, filter, in_memory, trimmed_rows);
};

struct Directory {
  std::vector<SectionIndex> sections;
  uint64_t cells = 0;
  uint64_t tombstones = 0;
  std::string uncovering_rows;  // A Bloom filter of the rows that have an entry that Uncovers.
  Stamp last_stamp;
  std::string attachment;
  TT_FIELDS(sections, cells, tombstones, uncovering_rows, last_stamp, attachment);
};

inline constexpr ByteCount kFooterSize = 24;

void AppendFooter(std::string& out, ByteCount directory_offset);
// Gives the directory's offset from the end of a file. DATA_LOSS if it is damaged; UNIMPLEMENTED for another version.
absl::StatusOr<ByteCount> ParseFooter(std::string_view tail, ByteCount file_size);

}  // namespace tabletop::storage
