#include "scenarios/report/page/tablet_map.h"

#include <fmt/core.h>

#include <cmath>

#include "nodes/client/admin_events.h"
#include "nodes/lock/client/events.h"
#include "nodes/roles/role.h"
#include "sim/machine.h"

namespace tabletop::page {
namespace {

constexpr size_t kMostFilledGaps = 1 << 16;

// Gives each stay the ranks of its keys among all those at which its table's tablets ever met.
template <typename Place>
void RankStays(const Track<Place>& places, Data& data) {
  std::map<uint64_t, std::map<std::string, uint32_t>> ranks;
  for (const Span<Place>& span : places.spans) {
    ranks[span.state.table.value].insert({{"", 0}, {span.state.range.start, 0}, {span.state.range.end, 0}});
  }
  for (auto& [table, keys] : ranks) {
    for (uint32_t next = 0; auto& [key, rank] : keys) rank = next++;
  }
  for (Span<Table>& table : data.tables.spans) table.state.ranks = std::max<size_t>(1, ranks[table.state.id].size());

  data.stays.grain = places.grain;
  for (const auto& [from, until, place] : places.spans) {
    const auto& keys = ranks[place.table.value];
    const auto& [start, end] = place.range;
    const auto label = [](const std::string& key) { return key.empty() ? "" : history::Summarize(key); };
    const uint32_t high = end.empty() ? keys.size() : keys.at(end);
    data.stays.spans.push_back(
        {from, until, {place.table.value, label(start), label(end), keys.at(start), high, place.machine}});
  }
}

}  // namespace

void TabletMap::OnEvent(Time now, const sim::Process& process, const Event& event) {
  const sim::MachineIndex here = process.machine().index();
  if (const auto* created = event.As<client::TableCreated>()) {
    tables_.Open(now, created->table, {created->table.value, created->name});
  } else if (const auto* dropped = event.As<client::DropStarted>()) {
    DropTable(now, dropped->table);
  } else if (const auto* serving = event.As<client::TabletServing>()) {
    FillGaps(now, *serving);
    Settle(now, {serving->server, serving->tablet}, {serving->table, serving->range, here});
  } else if (const auto* split = event.As<client::TabletSplit>()) {
    const Span<Place>* whole = stays_.Find({split->server, split->tablet});
    if (whole == nullptr) return;
    const KeyRange range = whole->state.range;
    Settle(now, {split->server, split->left}, {split->table, {range.start, split->key}, here});
    Settle(now, {split->server, split->tablet}, {split->table, {split->key, range.end}, here});
  } else if (const auto* stopped = event.As<client::TabletStopped>()) {
    Leave(now, {stopped->server, stopped->tablet}, /*lost=*/false);
  } else if (const auto* ended = event.As<lock::SessionEnded>()) {
    LoseServer(now, ended->session);
  }
  recoveries_.Observe(now, process, event);
}

void TabletMap::OnProcessEnd(Time now, const sim::Process& process, std::string_view /*reason*/) {
  if (process.name() != roles::NameOf(roles::Role::kTabletServer)) return;
  LoseServer(now, recoveries_.ServerOn(process.machine().index()));
}

void TabletMap::Settle(Time now, StayId id, Place place) {
  if (place.table < client::kFirstUserTable && tables_.Find(place.table) == nullptr) {
    tables_.Open(now, place.table, {place.table.value, place.table == client::kRootTable ? "root" : "METADATA"});
  }
  tenants_[id.first].insert(id.second);
  stays_.Open(now, id, std::move(place));
}

void TabletMap::Leave(Time at, StayId id, bool lost) {
  const Span<Place>* stay = stays_.Find(id);
  if (stay == nullptr) return;
  at = std::max(at, stay->from);
  if (tables_.Find(stay->state.table) != nullptr) {
    gaps_[stay->state.table][stay->state.range.start] = {stay->state, at, lost ? id.first : client::ServerId()};
  }
  stays_.Close(at, id);
  if (!lost) tenants_[id.first].erase(id.second);
}

void TabletMap::LoseServer(Time now, client::ServerId server) {
  const auto tenants = tenants_.extract(server);
  const Time stopped = recoveries_.Lose(now, server, tenants && !tenants.mapped().empty());
  if (!tenants) return;
  for (const client::TabletId tablet : tenants.mapped()) Leave(stopped, {server, tablet}, /*lost=*/true);
}

// After a split or a merge, a tablet may fill part of a gap, or several.
void TabletMap::FillGaps(Time now, const client::TabletServing& serving) {
  std::map<std::string, Gap>& gaps = gaps_[serving.table];
  auto next = gaps.upper_bound(serving.range.start);
  if (next != gaps.begin()) --next;
  while (next != gaps.end() && !serving.range.EndsBefore(next->first)) {
    Gap gap = (next++)->second;
    const KeyRange whole = gap.place.range;
    const KeyRange filled = whole.Intersect(serving.range);
    if (filled.empty()) continue;
    gaps.erase(whole.start);
    const auto keep = [&](const KeyRange& rest) { (gaps[rest.start] = gap).place.range = rest; };
    if (whole.start != filled.start) keep({whole.start, filled.start});
    if (whole.end != filled.end) keep({filled.end, whole.end});
    gap.place.range = filled;
    EndGap(now, std::move(gap), &serving);
  }
}

void TabletMap::EndGap(Time now, Gap gap, const client::TabletServing* serving) {
  const client::Level level = client::LevelOf(gap.place.table);
  gap.lost ? recoveries_.Replace(now, {gap.lost, level}, serving)
           : recoveries_.Reload(gap.since, now, gap.place.machine, level, serving != nullptr);
  if (level != client::Level::kUser) return;

  gap.until = now;
  const std::string& table = tables_.Find(gap.place.table)->state.name;
  past_gaps_.Offer(now - gap.since, {table, gap});
  if (!gap.lost) return;
  if (filled_.size() == kMostFilledGaps) filled_.clear();
  filled_[fmt::format("{}/{}", table, gap.place.range.start)] = gap;
  last_filled_ = now;
}

// A scan is left out, as it may have been waiting for other rows.
void TabletMap::Finish(const history::Operation& operation) {
  if (Time(operation.start) >= last_filled_ || operation.outcome != history::Outcome::kOk) return;
  const auto after = filled_.upper_bound(operation.row);
  if (after == filled_.begin() || operation.kind == history::Kind::kScan) return;
  const auto& [name, gap] = *std::prev(after);
  const size_t key_at = name.size() - gap.place.range.start.size();
  if (operation.row.compare(0, key_at, name, 0, key_at) != 0 || Time(operation.start) >= gap.until) return;
  if (!gap.place.range.Contains(operation.row.substr(key_at))) return;
  recoveries_.Reopen(Time(operation.end), gap.lost);
  filled_.erase(std::prev(after));
}

void TabletMap::DropTable(Time now, TableId table) {
  gaps_.erase(table);
  tables_.Close(now, table);
}

void TabletMap::Conclude(Time end, Data& data, Plotter& plotter) {
  for (const auto& [table, gaps] : gaps_) {
    for (const auto& [start, gap] : gaps) EndGap(end, gap, nullptr);
  }
  PlotGaps(plotter);
  data.tables = tables_.Finish(end);
  RankStays(stays_.Finish(end), data);
}

void TabletMap::PlotGaps(Plotter& plotter) {
  std::map<Time, double> changes;
  for (const auto& [length, named] : past_gaps_.items()) {
    const auto& [table, gap] = named;
    const double rows = rows_.Count(table, gap.place.range);
    changes[gap.since] += rows;
    changes[gap.until] -= rows;
  }
  double unserved = 0;
  for (Time since; const auto& [time, change] : changes) {
    plotter.Hold(Plotter::Gauge::kUnservedRows, std::exchange(since, time), time, std::llround(unserved));
    unserved += change;
  }
}

}  // namespace tabletop::page
