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
using SiteChange = Convergence::Change;

constexpr size_t kChangesShown = 30;

// A family, a qualifier and a timestamp.
using CellName = std::tuple<std::string, std::string, Timestamp>;

std::string Spell(const CellName& name) {
  return fmt::format("{}:{} at {}", std::get<0>(name), std::get<1>(name), std::get<2>(name));
}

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

std::map<CellName, std::string> CellsOf(const Row& row) {
  std::map<CellName, std::string> cells;
  for (const Cell& cell : row.cells) cells[{cell.family, cell.qualifier, cell.timestamp}] = cell.value;
  return cells;
}

const Cell* FindIn(const std::vector<Cell>& cells, std::string_view family, std::string_view qualifier) {
  const auto found = std::ranges::find_if(
      cells, [&](const Cell& cell) { return cell.family == family && cell.qualifier == qualifier; });
  return found == cells.end() ? nullptr : &*found;
}

// One row, as a series of changes leaves it before any rule on versions.
class RowModel {
 public:
  explicit RowModel(bool gave_up) : gave_up_(gave_up) {}

  void Apply(const SiteChange& change, Timestamp stamp) {
    change_ = &change;
    stamp_ = stamp;
    for (const Mutation& mutation : change.mutations) std::visit(*this, mutation);
    if (MayBeForgotten()) exact_ = false;
  }

  void operator()(const SetCell& set) {
    Put({set.family, set.qualifier, set.timestamp == kServerTime ? stamp_ : set.timestamp}, set.value);
  }
  void operator()(const Append& append) { Put({append.family, append.qualifier, stamp_}, append.suffix); }
  void operator()(const Increment& add) {
    const Cell* written = change_->result ? FindIn(change_->result->cells, add.family, add.qualifier) : nullptr;
    Put({add.family, add.qualifier, stamp_}, written == nullptr ? std::nullopt : std::optional(written->value));
  }
  void operator()(const AddToCell& add) { Put({add.family, add.qualifier, add.timestamp}, std::nullopt); }
  void operator()(const MergeToCell& add) { Put({add.family, add.qualifier, add.timestamp}, std::nullopt); }
  void operator()(const DeleteRow&) {
    Delete([](const CellName&) { return true; });
    exact_ = true;
  }
  void operator()(const DeleteFamily& family) {
    Delete([&](const CellName& name) { return std::get<0>(name) == family.family; });
  }
  void operator()(const DeleteCells& cells) {
    Delete([&](const CellName& name) {
      const auto& [family, qualifier, timestamp] = name;
      return family == cells.family && qualifier == cells.qualifier && cells.range.Contains(timestamp);
    });
  }

  std::string Judge(const std::map<CellName, std::string>& found, const std::vector<Family>& families) const {
    const auto versions_of = [&](const CellName& name) {
      return std::ranges::find(families, std::get<0>(name), &Family::name)->rule.versions;
    };
    for (const auto& [name, value] : found) {
      const auto writes = cells_.find(name);
      if (writes == cells_.end()) return fmt::format("has {}, which was deleted or never written", Spell(name));
      const auto fits = [&](const Write& write) { return write.value.value_or(value) == value; };
      const Write& last = writes->second.back();
      // A site that waits for no peer drops a version for good once it is pushed out, which may leave the other's.
      const bool may_be_gone = last.deleted || (!exact_ && versions_of(name) != 0);
      if (may_be_gone ? std::ranges::none_of(writes->second, fits) : !fits(last)) {
        return fmt::format("has {} in {}, where {} wrote last", Quote(value.substr(0, 40)), Spell(name),
                           last.by->label);
      }
    }
    std::map<std::pair<std::string, std::string>, uint32_t> newer;
    for (const auto& [name, writes] : std::views::reverse(cells_)) {
      const auto& [family, qualifier, timestamp] = name;
      const uint32_t versions = versions_of(name);
      // What a rule pushes out depends on what each site had when it deleted a version, or gave up a tombstone.
      if (writes.back().deleted || (versions != 0 && (!exact_ || family == Replicated::kThinned))) continue;
      const bool kept = versions == 0 || newer[{family, qualifier}]++ < versions;
      if (kept && !found.contains(name))
        return fmt::format("lacks {}, which {} wrote", Spell(name), writes.back().by->label);
    }
    return "";
  }

 private:
  struct Write {
    const SiteChange* by;
    std::optional<std::string> value;  // Unless it depends on what its site held.
    bool deleted = false;              // But only by deletes that may have been forgotten before they met it.
  };

  bool MayBeForgotten() const { return gave_up_ || change_->before_pairing; }

  // The other site's write stays on record, as a delete may take this one and miss that.
  void Put(const CellName& name, std::optional<std::string> value) {
    std::vector<Write>& writes = cells_[name];
    std::erase_if(writes, [&](const Write& write) { return write.by->site == change_->site; });
    writes.push_back({change_, std::move(value)});
  }

  void Delete(const auto& covers) {
    const auto is_sure = [&](const Write& write) {
      return !MayBeForgotten() || write.by->site == change_->site || write.by->seen_by_peer < change_->began;
    };
    for (auto& [name, writes] : cells_) {
      if (!covers(name)) continue;
      std::erase_if(writes, is_sure);
      for (Write& write : writes) write.deleted = true;
    }
    std::erase_if(cells_, [](const auto& cell) { return cell.second.empty(); });
  }

  bool gave_up_;
  bool exact_ = true;  // No change since the row was last deleted may have been forgotten.
  const SiteChange* change_ = nullptr;
  Timestamp stamp_ = 0;
  std::map<CellName, std::vector<Write>> cells_;
};

}  // namespace

void Convergence::Observe(size_t site, const Event& event) {
  if (const auto* gave_up = event.As<replication::GaveUp>()) {
    gave_up_ |= gave_up->table == table_;
  } else if (const auto* began = event.As<workloads::ChangeBegan>(); began != nullptr && began->table == table_) {
    Story& story = stories_[began->change.row];
    story.changes[began->label] = {site,      began->label,   began->change.mutations,
                                   ++events_, !paired_[site], story.latest[site]};
  } else if (const auto* done = event.As<workloads::ChangeAcknowledged>(); done != nullptr && done->table == table_) {
    Story& story = stories_[done->row];
    story.changes[done->label].result = done->result;
    for (const Cell& cell : done->result.cells) story.latest[site] = std::max(story.latest[site], cell.timestamp);
  } else if (const auto* read = event.As<workloads::JournalRead>(); read != nullptr && read->table == table_) {
    Story& story = stories_[read->row];
    for (const auto& [label, stamp] : read->stamps) {
      story.latest[site] = std::max(story.latest[site], stamp);
      const auto change = story.changes.find(label);
      if (change == story.changes.end() || change->second.site == site) continue;
      change->second.seen_by_peer = std::min(change->second.seen_by_peer, ++events_);
    }
  }
}

// A change that gave back no journal entry, and has none now, either never happened or was deleted with all that it
// did.
std::string Convergence::JudgeRow(const Story& story, const Row& row) const {
  std::map<std::pair<Timestamp, bool>, const Change*> order;
  std::map<std::string_view, const Cell*> journal;
  for (const Cell& cell : row.cells) {
    if (cell.family == Replicated::kJournal) journal[cell.qualifier] = &cell;
  }
  const bool ever_deleted = std::ranges::any_of(story.changes, [](const auto& named) {
    return std::holds_alternative<DeleteRow>(named.second.mutations.front());
  });
  for (const auto& [label, change] : story.changes) {
    const Cell* entry = change.result ? FindIn(change.result->cells, Replicated::kJournal, label) : nullptr;
    if (entry == nullptr) entry = journal[label];
    if (entry == nullptr && change.result && !ever_deleted) return fmt::format("lacks all that {} wrote", label);
    if (entry == nullptr) continue;
    if (entry->timestamp <= change.floor) {
      return fmt::format("had {} stamped {}, after its site had shown {}", label, entry->timestamp, change.floor);
    }
    if (!order.try_emplace({entry->timestamp, change.site == 0}, &change).second) {
      return fmt::format("had two changes of one site stamped {}", entry->timestamp);
    }
  }
  RowModel model(gave_up_);
  for (const auto& [place, change] : order) model.Apply(*change, place.first);
  std::string flaw = model.Judge(CellsOf(row), families_);
  if (flaw.empty()) return flaw;
  flaw += gave_up_ ? ". A tablet had given up on its peer. The row's last changes:" : ". The row's last changes:";
  for (const auto& [place, change] : std::views::drop(order, order.size() - std::min(order.size(), kChangesShown))) {
    flaw += fmt::format("\n{} at site {}, {}:", place.first, change->site, change->label);
    for (const Mutation& mutation : change->mutations) flaw += std::visit(Brief(), mutation);
  }
  return flaw;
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
    const std::string flaw = JudgeRow(story, row == rows.end() ? Row{} : row->second);
    if (!flaw.empty()) return blame(key, flaw);
  }
  return "";
}

std::string Convergence::Compare(const Rows& first, const Rows& second) const {
  for (const auto& [site, here, there] : {std::tuple(0, &first, &second), std::tuple(1, &second, &first)}) {
    for (const auto& [key, row] : *here) {
      const auto others = there->contains(key) ? CellsOf(there->at(key)) : std::map<CellName, std::string>();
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
