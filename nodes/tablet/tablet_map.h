#pragma once

#include <map>
#include <memory>
#include <string>
#include <string_view>

#include "nodes/tablet/tablet.h"

namespace tabletop::tablet {

// The tablets open on one server, by row.
class TabletMap {
 public:
  // After a split, add both halves: the left takes the place that the whole had.
  void Add(const std::shared_ptr<Tablet>& tablet) { tables_[tablet->table()][tablet->range().start] = tablet; }

  void Remove(const Tablet& tablet) {
    if (Find(tablet.table(), tablet.range().start).get() == &tablet)
      tables_[tablet.table()].erase(tablet.range().start);
  }

  // Null if none has the row.
  std::shared_ptr<Tablet> Find(TableId id, std::string_view row) const {
    const auto table = tables_.find(id);
    if (table == tables_.end()) return nullptr;
    const auto after = table->second.upper_bound(row);
    if (after == table->second.begin()) return nullptr;
    const std::shared_ptr<Tablet>& tablet = std::prev(after)->second;
    return tablet->range().Contains(row) ? tablet : nullptr;
  }

 private:
  std::map<TableId, std::map<std::string, std::shared_ptr<Tablet>, std::less<>>> tables_;
};

}  // namespace tabletop::tablet
