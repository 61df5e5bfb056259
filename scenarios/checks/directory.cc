#include <map>
#include <set>

#include "nodes/client/admin_events.h"
#include "nodes/client/events.h"
#include "scenarios/checks/kinds.h"

namespace tabletop::checks {
namespace {

// Tables and snapshots exist from when they are made until they are dropped, and never again. No change to one is left
// half done.
class Directory : public Check {
 public:
  using Check::Check;

 private:
  // What the events say of the tables, or of the snapshots.
  template <typename Id>
  struct Lives {
    std::map<Id, std::string> made;
    std::set<Id> doomed;  // They may have been dropped.
    std::set<Id> gone;    // They surely have.

    template <typename Value>
    std::string Compare(std::string_view kind, const std::vector<client::Entry<Value>>& entries) const {
      std::set<Id> listed;
      for (const client::Entry<Value>& entry : entries) {
        if (!entry.value) continue;
        if (!entry.value->settled()) return fmt::format("a change to {} {} is left half done", kind, Quote(entry.name));
        if (gone.contains(entry.value->id))
          return fmt::format("{} {} was dropped, and is back", kind, Quote(entry.name));
        listed.insert(entry.value->id);
      }
      for (const auto& [id, name] : made) {
        if (listed.contains(id) || doomed.contains(id)) continue;
        return fmt::format("{} {} is gone, though nobody dropped it", kind, Quote(name));
      }
      return "";
    }
  };

  void OnEvent(Time /*now*/, const sim::Process& /*process*/, const Event& event) override {
    if (const auto* created = event.As<client::TableCreated>()) tables_.made[created->table] = created->name;
    if (const auto* started = event.As<client::DropStarted>()) tables_.doomed.insert(started->table);
    if (const auto* dropped = event.As<client::TableDropped>()) tables_.gone.insert(dropped->table);
    if (const auto* taken = event.As<client::SnapshotTaken>()) snapshots_.made[taken->snapshot] = taken->name;
    if (const auto* started = event.As<client::SnapshotDeleteStarted>()) snapshots_.doomed.insert(started->snapshot);
  }

  Task<std::string> Inspect(const Audit& audit) override {
    if (!audit.status.ok()) co_return audit.Undecided();
    const std::string amiss = tables_.Compare("table", audit.directory.tables);
    co_return amiss.empty() ? snapshots_.Compare("snapshot", audit.directory.snapshots) : amiss;
  }

  Lives<TableId> tables_;
  Lives<client::SnapshotId> snapshots_;
};

}  // namespace

std::unique_ptr<Check> NewDirectory(Scene& scene) { return New<Directory>(scene); }

}  // namespace tabletop::checks
