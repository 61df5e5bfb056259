#include "scenarios/checks/convergence.h"

#include <fmt/core.h>

#include <algorithm>
#include <ranges>
#include <tuple>

#include "nodes/replication/events.h"
#include "scenarios/workloads/replicated.h"

namespace tabletop::checks {
namespace {

using workloads::Replicated;
// A stamp, and whether its site wins ties.
using Place = std::pair<Timestamp, bool>;

constexpr size_t kChangesShown = 30;

// Leaves out the journal's entry, which every change has.
struct Brief {
  std::string operator()(const SetCell& set) const {
    return set.family == Replicated::kJournal ? "" : " set " + Spell({set.family, set.qualifier, set.timestamp});
  }
  std::string operator()(const DeleteCells& cells) const {
    return fmt::format(" delete {}:{} in [{}, {})", cells.family, cells.qualifier, cells.range.start, cells.range.end);
  }
  std::string operator()(const DeleteFamily& family) const { return " delete " + family.family; }
  std::string operator()(const DeleteRow&) const { return " delete the row;"; }
  std::string operator()(const Append&) const { return ""; }
  std::string operator()(const auto& add) const { return fmt::format(" add to {}:{}", add.family, add.qualifier); }
};

CellValues CellsOf(const Row& row) {
  CellValues cells;
  for (const Cell& cell : row.cells) cells[{cell.family, cell.qualifier, cell.timestamp}] = cell.value;
  return cells;
}

std::string Recount(const std::vector<Lapse>& lapses, const std::map<Place, const SiteChange*>& order) {
  std::string text = ". The row's last changes:";
  for (const auto& [place, change] : std::views::drop(order, order.size() - std::min(order.size(), kChangesShown))) {
    text += fmt::format("\n{} at site {}, {}:", place.first, change->site, change->label);
    for (const Mutation& mutation : change->mutations) text += std::visit(Brief(), mutation);
  }
  for (const Lapse& lapse : std::views::drop(lapses, lapses.size() - std::min(lapses.size(), kChangesShown))) {
    text += fmt::format("\nsite {} gave up its stamps in [{}, {})", lapse.site, lapse.from, lapse.before);
  }
  return text;
}

}  // namespace

void Convergence::Observe(size_t site, const Event& event) {
  if (const auto* gave_up = event.As<replication::GaveUp>(); gave_up != nullptr && gave_up->table == table_) {
    const Lapse lapse{site, ++events_, static_cast<Timestamp>(gave_up->from), static_cast<Timestamp>(gave_up->before)};
    lapses_.emplace_back(gave_up->rows, lapse);
  } else if (const auto* began = event.As<workloads::ChangeBegan>(); began != nullptr && began->table == table_) {
    Story& story = stories_[began->change.row];
    story.changes[began->label] = {site,      began->label,   began->change.mutations,
                                   ++events_, !paired_[site], story.latest[site]};
  } else if (const auto* done = event.As<workloads::ChangeAcknowledged>(); done != nullptr && done->table == table_) {
    Story& story = stories_[done->row];
    SiteChange& change = story.changes[done->label];
    change.result = done->result;
    change.acknowledged = ++events_;
    for (const Cell& cell : done->result.cells) {
      story.latest[site] = std::max(story.latest[site], cell.timestamp);
      if (cell.family == Replicated::kJournal) change.stamp = cell.timestamp;
    }
  } else if (const auto* read = event.As<workloads::JournalRead>(); read != nullptr && read->table == table_) {
    Story& story = stories_[read->row];
    for (const auto& [label, stamp] : read->stamps) {
      story.latest[site] = std::max(story.latest[site], stamp);
      const auto change = story.changes.find(label);
      if (change == story.changes.end()) continue;
      SiteChange& seen = change->second;
      seen.stamp = seen.stamp.value_or(stamp);
      if (seen.site != site) seen.seen_by_peer = std::min(seen.seen_by_peer, ++events_);
    }
  }
}

std::string Convergence::JudgeRow(const std::string& key, const Story& story, const Row& row) const {
  std::map<std::string, SiteChange> changes = story.changes;
  for (const Cell& cell : row.cells) {
    const auto change = changes.find(cell.qualifier);
    if (cell.family != Replicated::kJournal || change == changes.end()) continue;
    change->second.stamp = change->second.stamp.value_or(cell.timestamp);
  }
  std::vector<Lapse> lapses;
  for (const auto& [rows, lapse] : lapses_) {
    if (rows.Contains(key)) lapses.push_back(lapse);
  }
  const bool ever_deleted = std::ranges::any_of(
      changes, [](const auto& named) { return std::holds_alternative<DeleteRow>(named.second.mutations.front()); });

  RowReplay replay(families_, lapses);
  std::map<Place, const SiteChange*> order;
  for (const auto& [label, change] : changes) {
    if (!change.stamp) {
      if (change.result && !ever_deleted) return fmt::format("lacks all that {} wrote", label);
      replay.Apply(change);
    } else if (*change.stamp <= change.floor) {
      return fmt::format("had {} stamped {}, after its site had shown {}", label, *change.stamp, change.floor);
    } else if (!order.try_emplace({*change.stamp, change.site == 0}, &change).second) {
      return fmt::format("had two changes of one site stamped {}", *change.stamp);
    }
  }
  for (const auto& [place, change] : order) replay.Apply(*change);
  const std::string flaw = replay.Judge(CellsOf(row));
  return flaw.empty() ? flaw : flaw + Recount(lapses, order);
}

std::string Convergence::Judge(size_t site, const Rows& rows) const {
  const auto blame = [&](const std::string& key, std::string_view flaw) {
    return fmt::format("at site {}, row {} of table {} {}", site, Quote(key), Quote(table_), flaw);
  };
  for (const auto& [key, row] : rows) {
    if (!stories_.contains(key)) return blame(key, "was written by nobody");
  }
  for (const auto& [key, story] : stories_) {
    const auto row = rows.find(key);
    const std::string flaw = JudgeRow(key, story, row == rows.end() ? Row{} : row->second);
    if (!flaw.empty()) return blame(key, flaw);
  }
  return "";
}

std::string Convergence::Compare(const Rows& first, const Rows& second) const {
  for (const auto& [site, here, there] : {std::tuple(0, &first, &second), std::tuple(1, &second, &first)}) {
    for (const auto& [key, row] : *here) {
      const auto others = there->contains(key) ? CellsOf(there->at(key)) : CellValues();
      for (const auto& [name, value] : CellsOf(row)) {
        if (others.contains(name) && others.at(name) == value) continue;
        return fmt::format("in row {} of table {}, only site {} has {} in {}", Quote(key), Quote(table_), site,
                           Quote(value.substr(0, 40)), Spell(name));
      }
    }
  }
  return "";
}

}  // namespace tabletop::checks
