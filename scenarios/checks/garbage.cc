#include <map>
#include <set>

#include "nodes/client/paths.h"
#include "scenarios/checks/kinds.h"
#include "scenarios/checks/replicas.h"

namespace tabletop::checks {
namespace {

// A quiet cluster keeps no SSTable or manifest that nothing names, no log of a dead server, only the end of each live
// log, no file in the trash past its time, and no more replicas of a chunk than its files ask for.
//
// Horizons advance and periodic compactions go on in an idle cluster, so it may always have some fresh garbage. A piece
// passes for that only if it appeared late in the quiet, and has not outlasted two rounds of the collector.
class Garbage : public Check {
 public:
  using Check::Check;

 private:
  // The segment that is being written, and the one before.
  static constexpr size_t kMostSegments = 2;

  Task<std::string> Inspect(const Audit& audit) override {
    if (!audit.status.ok()) co_return audit.Undecided();
    const Time now = scene().simulator.Now();
    late_ = std::min(late_, now + scene().SettlingLimit() / 2);
    const Duration patience = 2 * settings().master.collection_period + settings().files.heartbeat;
    std::string amiss;
    for (const std::string& piece : Find(audit)) {
      const Time since = first_seen_.try_emplace(piece, now).first->second;
      if (amiss.empty() && (since < late_ || now - since > patience)) amiss = piece;
    }
    co_return amiss;
  }

  // Each piece, in words that stay the same for as long as it is kept.
  std::vector<std::string> Find(const Audit& audit) {
    std::set<std::string_view> named;
    for (const client::Descriptor& tablet : audit.tablets) {
      for (const client::SstableRef& sstable : tablet.sstables) named.insert(sstable.path);
    }
    for (const auto& [snapshot, paths] : audit.snapshot_files) named.insert(paths.begin(), paths.end());

    std::vector<std::string> found;
    std::map<client::LogId, std::set<std::string_view>> logs;
    for (const auto& [path, file] : scene().census.files()) {
      if (path.starts_with(client::kSstableFiles) || path.starts_with(client::Manifest::kDirectory)) {
        if (!named.contains(path))
          found.push_back(fmt::format("no tablet or snapshot names {}, and yet it is kept", path));
      } else if (const auto name = client::SegmentName::Parse(path)) {
        logs[name->log].insert(path);
      }
    }
    for (const auto& [log, segments] : logs) {
      if (const Leases::Lease* lease = scene().leases.Find(log.server); lease == nullptr) {
        found.push_back(fmt::format("{} is kept, though its server is gone", *segments.begin()));
      } else if (segments.size() > kMostSegments) {
        found.push_back(fmt::format("{} keeps more than {} segments, from {} on", lease->owner->full_name(),
                                    kMostSegments, *segments.begin()));
      }
    }
    FindSurplus(found);
    return found;
  }

  // In the file service itself.
  void FindSurplus(std::vector<std::string>& found) const {
    for (const auto& [id, file] : scene().census.trash()) {
      if (scene().AwaitsTrash()) found.push_back(fmt::format("{} is in the trash past its time", file.path));
    }
    for (const auto& [id, replicas] : FindReplicas(scene().simulator)) {
      const auto chunk = scene().census.chunks().find(id);
      if (chunk == scene().census.chunks().end()) {
        found.push_back(fmt::format("{} keeps a replica of chunk {}, which is part of no file",
                                    replicas.front().holder->full_name(), id.value));
      } else if (chunk->second.sealed && replicas.size() > chunk->second.replicas) {
        found.push_back(fmt::format("chunk {}, of {}, keeps more replicas than the {} that it should have", id.value,
                                    chunk->second.path, chunk->second.replicas));
      }
    }
  }

  Time late_ = kNever;
  std::map<std::string, Time> first_seen_;
};

}  // namespace

std::unique_ptr<Check> NewGarbage(Scene& scene) { return New<Garbage>(scene); }

}  // namespace tabletop::checks
