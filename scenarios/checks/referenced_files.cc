#include "nodes/client/paths.h"
#include "scenarios/checks/kinds.h"

namespace tabletop::checks {
namespace {

// Every SSTable that a tablet's descriptor names is there, and each log that it would replay has no gap.
class ReferencedFiles : public Check {
 public:
  using Check::Check;

 private:
  Task<std::string> Inspect(const Audit& audit) override {
    for (const client::Descriptor& tablet : audit.tablets) {
      if (const std::string path = FirstMissing(tablet); !path.empty()) {
        co_return fmt::format("{} need the file {}, which does not exist", tablet.Name(), path);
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
};

}  // namespace

std::unique_ptr<Check> NewReferencedFiles(Scene& scene) { return New<ReferencedFiles>(scene); }

}  // namespace tabletop::checks
