#include "nodes/files/chunkserver/identity.h"

#include <fmt/format.h>

#include <charconv>

#include "engine/runtime/describe.h"

namespace tabletop::files {
namespace {

// The number is the format of the whole directory.
constexpr std::string_view kIdentityPrefix = "disk-v1-";

}  // namespace

std::string IdentityName(rpc::ClusterId cluster, DiskId disk) {
  return fmt::format("{}{:x}-{:x}", kIdentityPrefix, cluster.value, disk.value);
}

absl::StatusOr<DiskId> FindIdentity(rpc::ClusterId cluster, const std::vector<std::string>& names) {
  for (const std::string& name : names) {
    if (!name.starts_with("disk-")) continue;
    if (!name.starts_with(kIdentityPrefix)) {
      return absl::FailedPreconditionError(fmt::format(
          "the file {} shows that this disk is in another release's format; run that release on it", Quote(name)));
    }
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
