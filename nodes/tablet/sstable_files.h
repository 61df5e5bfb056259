// The storage engine's SSTables, kept in the file service.
#pragma once

#include <string>
#include <vector>

#include "engine/storage/merge.h"
#include "nodes/tablet/context.h"

namespace tabletop::tablet {

Task<absl::StatusOr<storage::SstableRef>> OpenSstable(const Context& context, client::SstableRef ref);

struct WrittenSstable {
  storage::SstableRef ref;
  std::vector<uint32_t> hosts;  // The few that hold most of it.
};

// Writes the merge to a new file, and opens it. The file counts for nothing until a descriptor names it.
Task<absl::StatusOr<WrittenSstable>> WriteSstable(const Context& context, TableId table, std::string path,
                                                  const storage::Merge& merge, std::string attachment);

}  // namespace tabletop::tablet
