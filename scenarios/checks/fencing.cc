#include <map>
#include <set>

#include "nodes/client/events.h"
#include "nodes/client/paths.h"
#include "nodes/files/client/events.h"
#include "scenarios/checks/kinds.h"

namespace tabletop::checks {
namespace {

// A log that has been fenced is final: it gains no segment and no chunk, for nobody would replay them. Clients' retries
// usually hide a breach of this, by making the same writes again at the new owner.
class Fencing : public Check {
 public:
  using Check::Check;

 private:
  static constexpr size_t kRemembered = 1 << 16;

  void OnEvent(Time /*now*/, const sim::Process& process, const Event& event) override {
    if (const auto* stored = event.As<client::DescriptorStored>()) OnStored(process, *stored);
    if (const auto* fenced = event.As<client::LogFenced>()) {
      fenced_.insert(fenced->log);
      if (fenced_.size() > kRemembered) fenced_.erase(fenced_.begin());
    }
    if (!scene().census_changed) return;
    if (const auto* created = event.As<files::FileCreated>()) OnGrowth(created->path, "was created");
    if (const auto* opened = event.As<files::ChunkOpened>()) OnGrowth(opened->path, "got a new chunk");
  }

  void OnGrowth(const std::string& path, std::string_view how) {
    if (fenced_.empty() || !path.starts_with(client::kLogFiles)) return;
    const auto name = client::SegmentName::Parse(path);
    if (!name || !fenced_.contains(name->log)) return;
    Fail("{} {} after the master had fenced that log, so what its server acknowledges there will not be replayed", path,
         how);
  }

  // Nor does a tablet return to an earlier epoch. A writer may hear late that it succeeded, so these come in any order.
  void OnStored(const sim::Process& writer, const client::DescriptorStored& stored) {
    client::DescriptorStored& newest = newest_[stored.tablet];
    if (stored.version < newest.version) return;
    if (stored.epoch < newest.epoch) {
      Fail("{} took tablet {} back from epoch {} to epoch {}", writer.full_name(), stored.tablet.value,
           newest.epoch.value, stored.epoch.value);
    }
    newest = stored;
  }

  std::map<client::TabletId, client::DescriptorStored> newest_;
  std::set<client::LogId> fenced_;  // Those of the latest servers.
};

}  // namespace

std::unique_ptr<Check> NewFencing(Scene& scene) { return New<Fencing>(scene); }

}  // namespace tabletop::checks
