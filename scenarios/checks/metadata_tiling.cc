#include <map>
#include <set>

#include "nodes/client/events.h"
#include "scenarios/checks/kinds.h"

namespace tabletop::checks {
namespace {

// The tablets of each table meet end to start, and cover every key. A table that is not in the directory has none, and
// a tablet that was retired stays so.
class MetadataTiling : public Check {
 public:
  using Check::Check;

 private:
  void OnEvent(Time /*now*/, const sim::Process& /*process*/, const Event& event) override {
    if (const auto* retired = event.As<client::TabletRetired>()) retired_.insert(retired->tablet);
  }

  Task<std::string> Inspect(const Audit& audit) override {
    if (!audit.status.ok()) co_return audit.Undecided();
    std::map<TableId, std::string> tables = {{client::kRootTable, std::string(client::kRootName)},
                                             {client::kMetadataTable, std::string(client::kMetadataName)}};
    for (const client::Entry<client::TableInfo>& entry : audit.directory.tables) {
      if (entry.value) tables[entry.value->id] = entry.name;
    }

    std::map<TableId, std::string> reached;  // Empty once the table is covered.
    for (const client::Descriptor& tablet : audit.tablets) {
      if (!tables.contains(tablet.table)) co_return fmt::format("{} outlive their table", tablet.Name());
      if (retired_.contains(tablet.id)) co_return fmt::format("{} are in a tablet that was retired", tablet.Name());
      const auto [end, first] = reached.try_emplace(tablet.table);
      if (!first && end->second.empty()) co_return fmt::format("{} come after its last tablet", tablet.Name());
      if (tablet.range.start != end->second || tablet.range.empty()) {
        co_return fmt::format("{} come where a tablet should start at {}", tablet.Name(), Quote(end->second));
      }
      end->second = tablet.range.end;
    }
    for (const auto& [table, name] : tables) {
      if (reached.contains(table) && reached[table].empty()) continue;
      co_return fmt::format("no tablet has the rows of table {} from {} on", Quote(name), Quote(reached[table]));
    }
    co_return "";
  }

  std::set<client::TabletId> retired_;
};

}  // namespace

std::unique_ptr<Check> NewMetadataTiling(Scene& scene) { return New<MetadataTiling>(scene); }

}  // namespace tabletop::checks
