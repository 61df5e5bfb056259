#pragma once

#include <string>

#include "nodes/files/client/channel.h"

namespace tabletop::files {

// Asks each of the extent's sources at most once, nearest first, until one gives the bytes. While one is slow to
// answer, the next is asked as well. The error is DATA_LOSS only if that is what they all said.
Task<absl::StatusOr<std::string>> HedgedRead(Channel& channel, Extent& extent, ByteCount offset, ByteCount length,
                                             Duration timeout);

}  // namespace tabletop::files
