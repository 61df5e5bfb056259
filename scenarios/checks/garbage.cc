#include <map>
#include <optional>
#include <set>

#include "nodes/client/paths.h"
#include "scenarios/checks/kinds.h"
#include "scenarios/checks/replicas.h"

namespace tabletop::checks {
namespace {

// A quiet cluster keeps no SSTable or manifest that nothing names, no log of a dead server, only the end of each live
// log, and no replica of a chunk that is gone.
class Garbage : public Check {
 public:
  using Check::Check;

 private:
  // The segment that is being written, and the one before.
  static constexpr int kMostSegments = 2;

  Task<std::string> Inspect(const Audit& audit) override {
    if (!audit.status.ok()) co_return audit.Undecided();
    std::set<std::string_view> named;
    for (const client::Descriptor& tablet : audit.tablets) {
      for (const client::SstableRef& sstable : tablet.sstables) named.insert(sstable.path);
    }
    for (const auto& [snapshot, paths] : audit.snapshot_files) named.insert(paths.begin(), paths.end());

    if (const auto orphan = FindOrphan(named)) {
      co_return fmt::format("no tablet or snapshot names {}, and yet it is kept", *orphan);
    }

    std::map<client::LogId, int> segments;
    for (const auto& [path, file] : scene().census.files()) {
      if (const auto name = client::SegmentName::Parse(path)) {
        const Leases::Lease* lease = scene().leases.Find(name->log.server);
        if (lease == nullptr) co_return fmt::format("{} is kept, though its server is gone", path);
        if (++segments[name->log] > kMostSegments) {
          co_return fmt::format("{} keeps more than {} segments in {}", lease->owner->full_name(), kMostSegments,
                                client::LogDirectory(name->log));
        }
      }
    }

    for (const auto& [chunk, replicas] : FindReplicas(scene().simulator)) {
      if (scene().census.chunks().contains(chunk)) continue;
      co_return fmt::format("{} keeps a replica of chunk {}, which is part of no file",
                            replicas.front().holder->full_name(), chunk.value);
    }
    co_return "";
  }

  // Horizons advance and periodic compactions go on in an idle cluster, so it may always have fresh garbage. Only a
  // file that lost its name late in the quiet, and has not yet outlasted the collector's rounds, passes for that.
  std::optional<std::string> FindOrphan(const std::set<std::string_view>& named) {
    const Time now = scene().simulator.Now();
    late_ = std::min(late_, now + scene().SettlingLimit() / 2);
    std::optional<std::string> orphan;
    for (const auto& [path, file] : scene().census.files()) {
      const bool collected = path.starts_with(client::kSstableFiles) || path.starts_with(client::Manifest::kDirectory);
      if (!collected || named.contains(path)) continue;
      const Time since = unnamed_since_.try_emplace(path, now).first->second;
      if (since < late_ || now - since > 2 * settings().master.collection_period) orphan = path;
    }
    return orphan;
  }

  Time late_ = kNever;
  std::map<std::string, Time> unnamed_since_;
};

}  // namespace

std::unique_ptr<Check> NewGarbage(Scene& scene) { return New<Garbage>(scene); }

}  // namespace tabletop::checks
