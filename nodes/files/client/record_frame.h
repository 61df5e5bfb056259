// How a file of records lays them out. docs/file-service.md has the format.
#pragma once

#include <cstdint>

#include "nodes/files/client/types.h"

namespace tabletop::files {

// Comes before each record's bytes. A record never spans two chunks.
struct RecordFrame {
  static constexpr uint32_t kFormat = 1;

  uint32_t format = kFormat;
  uint32_t size = 0;
  Serial serial;
};
static_assert(sizeof(RecordFrame) == 24);

}  // namespace tabletop::files
