// What the writer and the reader of an SSTable agree on. A file is its blocks, its directory and a footer.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "engine/model/row.h"
#include "engine/runtime/fields.h"
#include "engine/runtime/status.h"

namespace tabletop::storage {

// A row, and the size of the entries before it.
struct Landmark {
  std::string row;
  ByteCount position = 0;
  TT_FIELDS(row, position);
};

struct Directory {
  std::string bounds;                 // A block with two keys for each data block: its first and its last.
  std::vector<ByteCount> block_ends;  // Offsets in the file.
  std::vector<Landmark> landmarks;    // A few, evenly spread, with the first row and the last.
  ByteCount data_bytes = 0;           // The size of all the entries.
  std::string filter;
  Stamp last_stamp;
  std::string attachment;
  TT_FIELDS(bounds, block_ends, landmarks, data_bytes, filter, last_stamp, attachment);
};

// Appends `bytes` to `out` with a checksum, compressed if that pays. `offset` is where they will be in the file: the
// checksum covers it, so that a read of the wrong place shows as damage.
void Pack(std::string& out, std::string_view bytes, ByteCount offset, int compression_level);
// DATA_LOSS unless `packed` is what Pack wrote for that offset.
absl::StatusOr<std::string> Unpack(std::string_view packed, ByteCount offset);

inline constexpr ByteCount kFooterSize = 24;

void AppendFooter(std::string& out, ByteCount directory_offset);
// Gives the directory's offset from the end of a file. DATA_LOSS if it is damaged; UNIMPLEMENTED for another version.
absl::StatusOr<ByteCount> ParseFooter(std::string_view tail, ByteCount file_size);

}  // namespace tabletop::storage
