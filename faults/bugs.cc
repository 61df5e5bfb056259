#include "faults/bugs.h"

#include <algorithm>
#include <array>

#include "engine/runtime/seam.h"
#include "engine/runtime/setting.h"

namespace tabletop::faults {
namespace {

constexpr auto kCatalogue = std::to_array<Bug>({
    {"deposed-leader-expires-sessions", "lock cell",
     "an ex-leader's stale timers end sessions that were renewed elsewhere"},
    {"catchup-acked-before-durable", "Paxos", "a lagging follower vouches for entries that are not on its disk yet"},
    {"amnesiac-replica-votes", "Paxos", "a replica that has lost its disk goes on voting as its former self"},
    {"corruption-truncated-as-torn-tail", "Paxos",
     "rot in the middle of a log is cut off as if it were an unfinished write"},
    {"flaky-link-leader-churn", "Paxos", "a replica that cannot hear the leader keeps forcing elections"},
    {"stale-replica-counted-live", "file service", "a copy that missed appends passes for a current one"},
    {"fsync-error-ignored", "file service", "a chunkserver syncs again after a failure, and trusts the second answer"},
    {"repair-collapses-into-one-rack", "file service",
     "copies that are on their way out count towards a chunk's spread"},
    {"zombie-rolls-new-log", "tablet server", "a fenced server starts a log file that recovery will never read"},
    {"zombie-compaction-commits", "tablet server", "a tablet's previous owner rewrites its list of SSTables"},
    {"log-freed-at-flush-start", "tablet server",
     "log segments are let go while their writes are still only in memory"},
    {"partial-compaction-drops-tombstone", "storage",
     "merging some SSTables forgets deletes that older ones still need"},
    {"assign-before-log-recovery", "master", "a refused unload is taken for a clean one, so the log is never replayed"},
    {"reassign-before-close", "master", "an unload that timed out is taken as done, so two servers share a tablet"},
    {"gc-error-means-unreferenced", "master", "the collector deletes files after an incomplete look at METADATA"},
    {"recovery-starves-metadata", "master", "users' tablets take every recovery worker, and wait there for METADATA"},
    {"increment-applied-twice", "client", "a retried mutation is not recognised, and takes effect again"},
    {"scan-retry-skips-batch", "client", "after a lost reply, a scan goes on from where the server had got to"},
});

}  // namespace

std::vector<Bug> PlantedBugs() {
  const std::vector<std::string_view>& planted = DeclaredSites(SiteKind::kBug);
  std::vector<Bug> bugs;
  std::ranges::copy_if(kCatalogue, std::back_inserter(bugs),
                       [&](const Bug& bug) { return std::ranges::binary_search(planted, bug.name); });
  // A project that builds on this one may plant its own.
  for (const std::string_view name : planted) {
    if (std::ranges::count(kCatalogue, name, &Bug::name) == 0) bugs.push_back({.name = name});
  }
  return bugs;
}

absl::Status CheckBugName(std::string_view name) {
  const std::vector<std::string_view>& planted = DeclaredSites(SiteKind::kBug);
  if (std::ranges::binary_search(planted, name)) return absl::OkStatus();
  return absl::InvalidArgumentError("unknown bug " + Quote(name) + Suggest(name, planted));
}

}  // namespace tabletop::faults
