#include "scenarios/runner/occupancy.h"

#include <algorithm>
#include <iterator>

#include "nodes/client/events.h"
#include "nodes/lock/client/events.h"

namespace tabletop::runner {

void Occupancy::OnEvent(Time now, const sim::Process& process, const Event& event) {
  if (const auto* created = event.As<client::TableCreated>()) {
    names_[created->table] = created->name;
  } else if (const auto* serving = event.As<client::TabletServing>()) {
    if (client::LevelOf(serving->table) != client::Level::kUser) return;
    stays_[{serving->server, serving->tablet}] = {&process, serving->table, serving->range};
    Fill(now, serving->table, serving->range);
  } else if (const auto* split = event.As<client::TabletSplit>()) {
    const auto whole = stays_.find({split->server, split->tablet});
    if (whole == stays_.end()) return;
    const std::string start = std::exchange(whole->second.range.start, split->key);
    stays_[{split->server, split->left}] = {&process, split->table, {start, split->key}};
  } else if (const auto* stopped = event.As<client::TabletStopped>()) {
    if (const auto stay = stays_.find({stopped->server, stopped->tablet}); stay != stays_.end()) Vacate(now, stay);
  } else if (const auto* ended = session_ends_.Observe(event)) {
    EndSession(now, ended->session);
  }
}

void Occupancy::OnProcessEnd(Time now, const sim::Process& process, std::string_view /*reason*/) {
  for (auto stay = stays_.begin(); stay != stays_.end();) {
    stay = stay->second.process == &process ? Vacate(now, stay) : std::next(stay);
  }
}

Occupancy::Stays::iterator Occupancy::Vacate(Time now, Stays::iterator stay) {
  const KeyRange& range = stay->second.range;
  vacancies_[stay->second.table].try_emplace(range.start, Vacancy{range, stay->first.first, now});
  return stays_.erase(stay);
}

void Occupancy::EndSession(Time now, client::ServerId server) {
  auto stay = stays_.lower_bound({server, {}});
  while (stay != stays_.end() && stay->first.first == server) stay = Vacate(now, stay);
  for (auto& [table, vacancies] : vacancies_) {
    for (auto& [start, vacancy] : vacancies) {
      if (vacancy.left_by == server) vacancy.session_ended = now;
    }
  }
}

// The rows may come back in other tablets than they left in, if a split or a merge was under way.
void Occupancy::Fill(Time now, TableId table, const KeyRange& range) {
  std::map<std::string, Vacancy>& vacancies = vacancies_[table];
  auto next = vacancies.lower_bound(range.start);
  if (next != vacancies.begin() && std::prev(next)->second.range.Contains(range.start)) --next;
  while (next != vacancies.end() && !range.EndsBefore(next->first)) {
    const Vacancy vacancy = vacancies.extract(next++).mapped();
    longest_vacancy_ = std::max(longest_vacancy_, now - vacancy.since);
    if (vacancy.session_ended != kNever) longest_takeover_ = std::max(longest_takeover_, now - vacancy.session_ended);

    const auto keep = [&](const KeyRange& rest) {
      vacancies.insert_or_assign(rest.start, vacancy).first->second.range = rest;
    };
    if (vacancy.range.start < range.start) keep({vacancy.range.start, range.start});
    if (!range.end.empty() && vacancy.range.Contains(range.end)) keep({range.end, vacancy.range.end});
  }
}

void Occupancy::Finish(const history::Operation& operation) {
  const bool counts = operation.purpose == history::Purpose::kLoad && operation.outcome == history::Outcome::kOk;
  if (counts && Time(operation.end) >= load_from_) ++load_[operation.row];
}

double Occupancy::Imbalance(int64_t servers) const {
  std::map<client::ServerId, int64_t> by_server;
  int64_t total = 0;
  int64_t most = 0;
  for (const auto& [key, stay] : stays_) {
    const auto name = names_.find(stay.table);
    if (name == names_.end()) continue;
    const std::string prefix = name->second + "/";
    for (auto row = load_.lower_bound(prefix + stay.range.start); row != load_.end(); ++row) {
      if (!row->first.starts_with(prefix) || stay.range.EndsBefore(row->first.substr(prefix.size()))) break;
      total += row->second;
      most = std::max(most, by_server[key.first] += row->second);
    }
  }
  return total == 0 ? 0 : static_cast<double>(most * servers) / static_cast<double>(total);
}

}  // namespace tabletop::runner
