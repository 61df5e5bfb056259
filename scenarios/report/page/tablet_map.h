#pragma once

#include <map>
#include <set>
#include <string>
#include <utility>

#include "nodes/client/events.h"
#include "scenarios/history/operation.h"
#include "scenarios/report/page/greatest.h"
#include "scenarios/report/page/plotter.h"
#include "scenarios/report/page/recoveries.h"
#include "scenarios/report/page/row_sample.h"
#include "scenarios/report/page/tracker.h"

namespace tabletop::page {

// Records which server has each stretch of keys, and tells `recoveries` of the stretches that have none.
class TabletMap : public sim::Observer, public history::Sink {
 public:
  explicit TabletMap(Recoveries& recoveries) : recoveries_(recoveries) {}

  void OnEvent(Time now, const sim::Process& process, const Event& event) override;
  void OnProcessEnd(Time now, const sim::Process& process, std::string_view reason) override;
  void Begin(const history::Operation& operation) override { rows_.Add(operation.row); }
  void Finish(const history::Operation& operation) override;

  // Fills in the tables and stays, and plots the rows that had no server.
  void Conclude(Time end, Data& data, Plotter& plotter);

 private:
  struct Place {
    TableId table;
    KeyRange range;
    sim::MachineIndex machine = 0;
    TT_FIELDS(table, range, machine);
  };
  struct Gap {
    Place place;
    Time since;
    client::ServerId lost;  // Zero if it was unloaded.
    Time until;
  };
  using StayId = std::pair<client::ServerId, client::TabletId>;

  void Settle(Time now, StayId id, Place place);
  void Leave(Time at, StayId id, bool lost);
  void LoseServer(Time now, client::ServerId server);
  void FillGaps(Time now, const client::TabletServing& serving);
  void EndGap(Time now, Gap gap, const client::TabletServing* serving);
  void DropTable(Time now, TableId table);
  void PlotGaps(Plotter& plotter);

  Recoveries& recoveries_;
  RowSample rows_;
  Tracker<TableId, Table> tables_{100 * kKiB};
  Tracker<StayId, Place> stays_{2500 * kKiB};
  std::map<client::ServerId, std::set<client::TabletId>> tenants_;
  std::map<TableId, std::map<std::string, Gap>> gaps_;                 // By start.
  Greatest<Duration, std::pair<std::string, Gap>> past_gaps_{50'000};  // Each with its table's name.
  // Gaps that lost servers left, by "TABLE/START", from when they are filled until a waiting client finds out.
  std::map<std::string, Gap> filled_;
  Time last_filled_;
};

}  // namespace tabletop::page
