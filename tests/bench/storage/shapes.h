#pragma once

#include <cstdint>
#include <string>

#include "engine/runtime/env.h"

namespace tabletop::bench {

// Measures what plain records leave out: large values, wide rows, many versions, filters, reversed scans, many
// SSTables and tombstones. Each job is in proportion to `size`, a multiple of 1,000. The settings are a server's.
Task<> RunShapes(Env& env, std::string directory, int64_t size);

}  // namespace tabletop::bench
