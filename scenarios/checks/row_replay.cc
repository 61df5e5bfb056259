#include "scenarios/checks/row_replay.h"

#include <fmt/core.h>

#include <algorithm>
#include <ranges>
#include <set>

#include "engine/runtime/describe.h"

namespace tabletop::checks {
namespace {

bool InColumn(const CellName& name, std::string_view family, std::string_view qualifier) {
  return std::get<0>(name) == family && std::get<1>(name) == qualifier;
}

bool Deletes(const Mutation& mutation, const CellName& name) {
  if (const auto* family = std::get_if<DeleteFamily>(&mutation)) return family->family == std::get<0>(name);
  if (const auto* cells = std::get_if<DeleteCells>(&mutation)) {
    return InColumn(name, cells->family, cells->qualifier) && cells->range.Contains(std::get<2>(name));
  }
  return std::holds_alternative<DeleteRow>(mutation);
}

// The second must have a stamp.
bool SurelyPrecedes(const SiteChange& first, const SiteChange& second) {
  if (!first.stamp) return first.site == second.site && first.acknowledged < second.began;
  return std::pair(first.stamp, first.site == 0) < std::pair(second.stamp, second.site == 0);
}

std::optional<std::string> Incremented(const SiteChange& change, const Increment& add) {
  if (!change.result) return std::nullopt;
  for (const Cell& cell : change.result->cells) {
    if (cell.family == add.family && cell.qualifier == add.qualifier) return cell.value;
  }
  return std::nullopt;
}

}  // namespace

std::string Spell(const CellName& name) {
  return fmt::format("{}:{} at {}", std::get<0>(name), std::get<1>(name), std::get<2>(name));
}

void RowReplay::Apply(const SiteChange& change) {
  // One that is not known may be later than any other.
  const Timestamp now = change.stamp.value_or(INT64_MAX - static_cast<Timestamp>(change.began));
  for (const Mutation& mutation : change.mutations) {
    if (const auto* set = std::get_if<SetCell>(&mutation)) {
      Put(change, {set->family, set->qualifier, set->timestamp == kServerTime ? now : set->timestamp}, set->value);
    } else if (const auto* append = std::get_if<Append>(&mutation)) {
      Put(change, {append->family, append->qualifier, now}, append->suffix);
    } else if (const auto* increment = std::get_if<Increment>(&mutation)) {
      Put(change, {increment->family, increment->qualifier, now}, Incremented(change, *increment));
    } else if (const auto* add = std::get_if<AddToCell>(&mutation)) {
      Put(change, {add->family, add->qualifier, add->timestamp}, std::nullopt);
    } else if (const auto* merge = std::get_if<MergeToCell>(&mutation)) {
      Put(change, {merge->family, merge->qualifier, merge->timestamp}, std::nullopt);
    } else if (change.stamp) {
      Delete(change, mutation);
    }
  }
}

// The other site's write stays on record, as a delete may take this one and miss that.
void RowReplay::Put(const SiteChange& change, const CellName& name, std::optional<std::string> value) {
  if (VersionsOf(name) != 0) versions_.emplace(name, &change);
  if (!change.stamp) return;
  std::vector<Write>& writes = cells_[name];
  std::erase_if(writes, [&](const Write& write) { return write.by->site == change.site; });
  writes.push_back({&change, std::move(value)});
}

void RowReplay::Delete(const SiteChange& change, const Mutation& mutation) {
  deletions_.push_back({&change, &mutation});
  for (auto& [name, writes] : cells_) {
    if (!Deletes(mutation, name)) continue;
    std::erase_if(writes, [&](const Write& write) { return SurelyMeets(change, *write.by); });
    for (Write& write : writes) write.deleted = true;
  }
  std::erase_if(cells_, [](const auto& cell) { return cell.second.empty(); });
}

uint32_t RowReplay::VersionsOf(const CellName& name) const {
  return std::ranges::find(families_, std::get<0>(name), &Family::name)->rule.versions;
}

// A delete misses an earlier write only if its own site forgot it, and that write had yet to arrive there.
bool RowReplay::SurelyMeets(const SiteChange& deletion, const SiteChange& write) const {
  if (write.site == deletion.site || write.seen_by_peer < deletion.began) return true;
  return !deletion.before_pairing && std::ranges::none_of(lapses_, [&](const Lapse& lapse) {
    return lapse.site == deletion.site && deletion.began < lapse.at && deletion.stamp >= lapse.from &&
           deletion.stamp < lapse.before && (!write.stamp || write.stamp >= lapse.from);
  });
}

// Whether the site may have had that write, and not known it to be deleted.
bool RowReplay::MayHold(const View& view, const CellName& name, const SiteChange& write) const {
  if (!view.may_have(write)) return false;
  bool may_have_happened = write.stamp.has_value();
  for (const auto& [by, mutation] : deletions_) {
    if (by->stamp >= view.own || !Deletes(*mutation, name)) continue;
    if ((by->site == view.site || by->stamp < view.heard) && SurelyMeets(*by, write)) {
      if (SurelyPrecedes(write, *by)) return false;
    } else if (std::holds_alternative<DeleteRow>(*mutation) && by->stamp > write.floor) {
      may_have_happened = true;
    }
  }
  return may_have_happened;
}

// Whether the site may have had enough newer versions to push that one out.
bool RowReplay::MayHide(const View& view, const CellName& name) const {
  const auto& [family, qualifier, timestamp] = name;
  std::set<Timestamp> newer;
  for (const auto& [other, write] : std::ranges::subrange(versions_.upper_bound(name), versions_.end())) {
    if (!InColumn(other, family, qualifier)) break;
    if (MayHold(view, other, *write)) newer.insert(std::get<2>(other));
    if (newer.size() == VersionsOf(name)) return true;
  }
  return false;
}

// A site that waits for no peer drops a version for good once it is pushed out.
bool RowReplay::MayBeDropped(const CellName& name, const SiteChange& write) const {
  const Timestamp stamp = write.stamp.value();
  const auto unpaired = [&](const SiteChange& other) { return other.site == write.site && other.before_pairing; };
  if (write.before_pairing && MayHide({write.site, stamp, 0, unpaired}, name)) return true;
  return std::ranges::any_of(lapses_, [&](const Lapse& lapse) {
    // The site that wins ties keeps the other's stamps a microsecond early.
    const auto given_up = [&](const SiteChange& other) {
      const Timestamp early = lapse.site == 0 && other.site != 0 ? 1 : 0;
      return other.began < lapse.at && other.stamp.value_or(0) - early < lapse.before;
    };
    // A row's changes arrive in order, so to have the other site's write is to have its earlier deletes.
    const Timestamp heard = write.site == lapse.site ? lapse.from : stamp;
    return given_up(write) && MayHide({lapse.site, stamp, heard, given_up}, name);
  });
}

// A delete of some versions also takes those that are then pushed out at its site. If `spared` is given, the delete
// must be one that may have missed that change.
bool RowReplay::MayBeThinned(const CellName& name, const SiteChange& write, const SiteChange* spared) const {
  return std::ranges::any_of(deletions_, [&](const Deletion& deletion) {
    const SiteChange& by = *deletion.by;
    const auto* cells = std::get_if<DeleteCells>(deletion.mutation);
    if (cells == nullptr || cells->range.start == 0 || !InColumn(name, cells->family, cells->qualifier)) return false;
    if (!SurelyPrecedes(write, by) || (spared != nullptr && SurelyMeets(by, *spared))) return false;
    const auto earlier = [&](const SiteChange& other) { return other.stamp.value_or(other.floor) < by.stamp; };
    return MayHide({by.site, by.stamp.value(), 0, earlier}, name);
  });
}

std::string RowReplay::Judge(const CellValues& found) const {
  for (const auto& [name, value] : found) {
    const auto writes = cells_.find(name);
    if (writes == cells_.end()) return fmt::format("has {}, which was deleted or never written", Spell(name));
    const auto fits = [&](const Write& write) { return write.value.value_or(value) == value; };
    const Write& first = writes->second.front();
    const Write& last = writes->second.back();
    if (fits(last)) continue;
    if (fits(first) && (last.deleted || MayBeDropped(name, *last.by) || MayBeThinned(name, *last.by, first.by))) {
      continue;
    }
    return fmt::format("has {} in {}, where {} wrote last", Quote(value.substr(0, 40)), Spell(name), last.by->label);
  }
  std::map<std::pair<std::string, std::string>, uint32_t> shown;  // By column, so far.
  for (const auto& [name, writes] : std::views::reverse(cells_)) {
    const uint32_t versions = VersionsOf(name);
    uint32_t& newer = shown[{std::get<0>(name), std::get<1>(name)}];
    const Write& last = writes.back();
    if (found.contains(name)) {
      ++newer;
    } else if (!last.deleted && (versions == 0 || newer < versions) && !MayBeDropped(name, *last.by) &&
               !MayBeThinned(name, *last.by)) {
      return fmt::format("lacks {}, which {} wrote", Spell(name), last.by->label);
    }
  }
  return "";
}

}  // namespace tabletop::checks
