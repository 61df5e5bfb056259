#pragma once

#include <string>
#include <vector>

#include "nodes/client/client.h"

namespace tabletop::master {

enum class Flush { kMinor, kMajor };

// Has each tablet of a table flushed by its server, and with kMajor compacted too. Gives descriptors of what was then
// in their files, in order, which tile the table even if tablets split and merge meanwhile. NOT_FOUND if the table is
// dropped first.
Task<absl::StatusOr<std::vector<client::Descriptor>>> FlushTable(client::Client& client, std::string name,
                                                                 TableId table, Flush kind);

}  // namespace tabletop::master
