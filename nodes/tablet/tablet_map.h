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
  std::shared_ptr<Tablet> Find(TableId id, std::string_view row) const { return Require(id, {row}).value_or(nullptr); }

  // UNAVAILABLE if none has the spot.
  absl::StatusOr<std::shared_ptr<Tablet>> Require(TableId id, client::Spot spot) const {
    if (const auto table = tables_.find(id); table != tables_.end()) {
      const auto floor = spot.FloorIn(table->second);
      if (floor != table->second.end() && spot.In(floor->second->range())) return floor->second;
    }
    return absl::UnavailableError("its server does not have it open");
  }

 private:
  std::map<TableId, std::map<std::string, std::shared_ptr<Tablet>, std::less<>>> tables_;
};

}  // namespace tabletop::tablet
