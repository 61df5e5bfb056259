#include "nodes/master/table_roll.h"

namespace tabletop::master {

bool TableRoll::IsDropped(const client::Descriptor& tablet) {
  if (dropped_.contains(tablet.table)) return true;
  if (client::LevelOf(tablet.table) == client::Level::kUser && met_.insert(tablet.table).second) {
    scope_.Spawn(LookUp(tablet.table, tablet.table_name));
  }
  return false;
}

void TableRoll::NoteDropped(TableId table) {
  if (dropped_.insert(table).second) on_drop_();
}

void TableRoll::Doubt(const client::Directory& directory) {
  std::set<TableId> listed;
  for (const auto& table : directory.tables) {
    if (table.value) listed.insert(table.value->id);
  }
  std::erase_if(met_, [&](TableId table) { return !listed.contains(table); });
}

// A table is in the lock cell before any of its tablets is in the catalog, so one that is not there now has left.
Task<> TableRoll::LookUp(TableId table, std::string name) {
  const absl::StatusOr<client::TableInfo> found = co_await client::ReadTableById(cell_, table, name);
  if (!found.ok()) met_.erase(table);
  if (found.ok() && found->state == client::TableState::kDropped) NoteDropped(table);
}

}  // namespace tabletop::master
