// What this process takes of its machine.
#pragma once

#include <cstddef>

#include "engine/runtime/units.h"

namespace tabletop::host {

struct Usage {
  ByteCount resident = 0;
  Duration cpu{};
  size_t descriptors = 0;
};

// What cannot be read is zero.
Usage MeasureUsage();

size_t MaxDescriptors();
// The usual soft limit, 1,024, exists for the sake of select(), which nothing here calls.
void RaiseMaxDescriptors();

}  // namespace tabletop::host
