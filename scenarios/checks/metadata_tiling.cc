#include <map>

#include "nodes/client/events.h"
#include "scenarios/checks/kinds.h"

namespace tabletop::checks {
namespace {

// The tablets of each table meet end to start, and cover every key.
class MetadataTiling : public Check {
 public:
  using Check::Check;

 private:
  void OnEvent(Time /*now*/, const sim::Process& /*process*/, const Event& event) override {
    if (const auto* created = event.As<client::TableCreated>()) tables_[created->table] = created->name;
  }

  Task<std::string> Inspect(const Audit& audit) override {
    if (!audit.status.ok()) co_return audit.Undecided();
    std::map<TableId, std::string> reached;  // Empty once the table is covered.
    for (const client::Descriptor& tablet : audit.tablets) {
      tables_[tablet.table] = tablet.table_name;
      const auto [end, first] = reached.try_emplace(tablet.table);
      if (!first && end->second.empty()) co_return fmt::format("{} come after its last tablet", tablet.Name());
      if (tablet.range.start != end->second || tablet.range.empty()) {
        co_return fmt::format("{} come where a tablet should start at {}", tablet.Name(), Quote(end->second));
      }
      end->second = tablet.range.end;
    }
    for (const auto& [table, name] : tables_) {
      if (reached.contains(table) && reached[table].empty()) continue;
      co_return fmt::format("no tablet has the rows of table {} from {} on", Quote(name), Quote(reached[table]));
    }
    co_return "";
  }

  std::map<TableId, std::string> tables_ = {{client::kMetadataTable, std::string(client::kMetadataName)}};
};

}  // namespace

std::unique_ptr<Check> NewMetadataTiling(Scene& scene) { return New<MetadataTiling>(scene); }

}  // namespace tabletop::checks
