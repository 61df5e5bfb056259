#include "nodes/files/chunkserver/identity.h"

#include <fmt/format.h>

#include <charconv>

#include "engine/runtime/describe.h"

namespace tabletop::files {

std::string IdentityName(rpc::ClusterId cluster, DiskId disk) {
  return fmt::format("disk-{:x}-{:x}", cluster.value, disk.value);
}

absl::StatusOr<DiskId> FindIdentity(rpc::ClusterId cluster, const std::vector<std::string>& names) {
  for (const std::string& name : names) {
    if (!name.starts_with("disk-")) continue;
    DiskId disk;
    std::from_chars(name.data() + name.rfind('-') + 1, name.data() + name.size(), disk.value, 16);
    if (disk && name == IdentityName(cluster, disk)) return disk;
    return absl::FailedPreconditionError(
        fmt::format("the file {} shows that this disk is not cluster {:x}'s; correct the cluster's id, or empty the "
                    "directory to join with a new disk",
                    Quote(name), cluster.value));
  }
  return DiskId{};
}

}  // namespace tabletop::files
