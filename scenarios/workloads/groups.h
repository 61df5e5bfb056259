// The key `groups`, which lists a table's locality groups: "lz4 in-memory, zstd:9 long-range no-bloom 64KiB".
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "engine/model/schema.h"
#include "engine/runtime/random.h"

namespace tabletop::workloads {

// The families are dealt to the groups in turn, and the first group is the default one.
absl::StatusOr<Schema> Arrange(std::vector<Family> families, std::string_view groups);

std::string RandomGroups(Random& random);

}  // namespace tabletop::workloads
