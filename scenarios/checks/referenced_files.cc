#include <algorithm>
#include <map>
#include <set>

#include "nodes/client/admin_events.h"
#include "nodes/client/paths.h"
#include "nodes/files/client/events.h"
#include "scenarios/checks/kinds.h"

namespace tabletop::checks {
namespace {

// Every SSTable that a tablet's descriptor names is there, and each log that it would replay has no gap. Nor
// does a snapshot ever lose a file.
class ReferencedFiles : public Check {
 public:
  using Check::Check;

 private:
  void OnEvent(Time /*now*/, const sim::Process& /*process*/, const Event& event) override {
    if (const auto* taken = event.As<client::SnapshotTaken>(); taken != nullptr && !doomed_.contains(taken->snapshot)) {
      snapshots_[taken->snapshot] = *taken;
    } else if (const auto* started = event.As<client::SnapshotDeleteStarted>()) {
      doomed_.insert(started->snapshot);
      snapshots_.erase(started->snapshot);
    } else if (const auto* removed = event.As<files::FileRemoved>(); removed != nullptr && scene().census_changed) {
      for (const auto& [id, snapshot] : snapshots_) {
        if (std::ranges::count(snapshot.files, removed->path) == 0) continue;
        Fail("{} was removed, though snapshot {} needs it", removed->path, Quote(snapshot.name));
      }
    }
  }

  Task<std::string> Inspect(const Audit& audit) override {
    for (const client::Descriptor& tablet : audit.tablets) {
      if (const std::string path = FirstMissing(tablet); !path.empty()) {
        co_return fmt::format("{} need the file {}, which does not exist", tablet.Name(), path);
      }
    }
    for (const auto& [snapshot, paths] : audit.snapshot_files) {
      for (const std::string& path : paths) {
        if (scene().census.files().contains(path)) continue;
        co_return fmt::format("snapshot {} needs the file {}, which does not exist", Quote(snapshot), path);
      }
    }
    co_return audit.status.ok() ? "" : audit.Undecided();
  }

  std::string FirstMissing(const client::Descriptor& tablet) const {
    const auto& files = scene().census.files();
    for (const client::SstableRef& sstable : tablet.sstables) {
      if (!files.contains(sstable.path)) return sstable.path;
    }
    for (const client::RedoPoint& redo : tablet.redo) {
      // A segment is made only when there is something to put in it.
      client::SegmentName wanted{redo.log, redo.position.segment};
      if (redo.position.offset > 0 && !files.contains(wanted.Path())) return wanted.Path();
      const std::string directory = client::LogDirectory(redo.log);
      for (auto file = files.lower_bound(wanted.Path()); file != files.end() && file->first.starts_with(directory);
           ++file) {
        if (file->first != wanted.Path()) return wanted.Path();
        ++wanted.segment;
      }
    }
    return "";
  }

  std::map<client::SnapshotId, client::SnapshotTaken> snapshots_;
  std::set<client::SnapshotId> doomed_;
};

}  // namespace

std::unique_ptr<Check> NewReferencedFiles(Scene& scene) { return New<ReferencedFiles>(scene); }

}  // namespace tabletop::checks
