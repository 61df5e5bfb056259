// How a block or a directory lies in a file: perhaps compressed, and with a checksum.
#pragma once

#include <string>
#include <string_view>

#include "engine/model/schema.h"

namespace tabletop::storage {

// Appends `bytes` to `out`, compressed as `group` says if that pays. `offset` is where they will be in the file: the
// checksum covers it, so that a read of the wrong place shows as damage.
void Pack(std::string& out, std::string_view bytes, ByteCount offset, const LocalityGroup& group);
// DATA_LOSS unless `packed` is what Pack wrote for that offset.
absl::StatusOr<std::string> Unpack(std::string_view packed, ByteCount offset);

}  // namespace tabletop::storage
