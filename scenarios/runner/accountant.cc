#include "scenarios/runner/accountant.h"

#include <algorithm>
#include <iterator>
#include <ranges>

#include "faults/events.h"
#include "nodes/client/events.h"
#include "nodes/files/client/events.h"

namespace tabletop::runner {

void Accountant::OnEvent(Time now, const sim::Process& process, const Event& event) {
  // Longer than any sensible deadline of an operation.
  constexpr Duration kMemory = 1h;
  if (const auto* struck = event.As<faults::FaultStruck>()) {
    const auto is_old = [&](uint64_t strike) {
      return injector_.strikes()[strike].lifted_at.value_or(now) + aftermath_ + kMemory < now;
    };
    std::erase_if(recent_, is_old);
    recent_.insert(struck->strike);
  } else if (const auto* created = event.As<client::TableCreated>()) {
    tables_[created->name] = created->table;
  } else if (const auto* serving = event.As<client::TabletServing>()) {
    HandOver(now, serving->table, serving->range, process.machine().index());
  } else if (const auto* repaired = event.As<files::ChunkRepaired>()) {
    if (repaired->reason == files::CopyReason::kBalance) return;
    const int64_t minute = now.time_since_epoch() / 1min;
    if (std::exchange(minute_, minute) != minute) repaired_in_minute_ = 0;
    repaired_in_minute_ += repaired->bytes;
    peak_repair_ = std::max(peak_repair_, repaired_in_minute_);
  }
}

void Accountant::HandOver(Time now, TableId table, const KeyRange& range, sim::MachineIndex machine) {
  std::map<std::string, Custody>& by_start = custodies_[table];
  by_start.try_emplace("");
  const auto cut_at = [&](const std::string& key) {
    return by_start.try_emplace(key, std::prev(by_start.upper_bound(key))->second).first;
  };
  const auto first = cut_at(range.start);
  const auto last = range.end.empty() ? by_start.end() : cut_at(range.end);
  by_start.erase(std::next(first), last);
  first->second = {machine, first->second.machine, now};
}

Accountant::Custody Accountant::CustodyOf(const std::string& row) const {
  const size_t slash = row.find('/');
  const auto table = tables_.find(row.substr(0, slash));
  if (table == tables_.end() || !custodies_.contains(table->second)) return {};
  return std::prev(custodies_.at(table->second).upper_bound(row.substr(slash + 1)))->second;
}

void Accountant::Finish(const history::Operation& operation) {
  const std::optional<Duration> lost = lost_.Charge(operation);
  if (!lost) return;
  Tally& tally = tallies_[Blame(operation)];
  ++tally.operations;
  tally.seconds += Seconds(*lost);
}

std::string Accountant::Blame(const history::Operation& operation) const {
  const Time since = Time(operation.start) - aftermath_;
  const Custody custody = CustodyOf(operation.row);
  const faults::Strike* on_server = nullptr;
  std::map<std::string_view, size_t> widths;
  for (const uint64_t number : std::views::reverse(recent_)) {
    const faults::Strike& strike = injector_.strikes()[number];
    if (strike.lifted_at.value_or(kNever) < since) continue;
    if (strike.kind == "dns-outage") {
      widths.try_emplace(strike.name);
      continue;
    }
    const bool on_clients = strike.machines.back() >= simulator_.topology().machines();
    if (on_clients && strike.lifted_at.value_or(kNever) >= Time(operation.start)) return strike.name;
    const auto hit = [&](std::optional<sim::MachineIndex> machine) {
      return machine && std::ranges::binary_search(strike.machines, *machine);
    };
    if (on_server == nullptr && (hit(custody.machine) || (custody.since >= since && hit(custody.previous)))) {
      on_server = &strike;
    }
    widths[strike.name] += strike.machines.size();
  }
  if (on_server != nullptr) return on_server->name;
  const auto widest = std::ranges::max_element(widths, {}, [](const auto& width) { return width.second; });
  return widest == widths.end() ? "" : std::string(widest->first);
}

Account Accountant::Read(int64_t clients) const {
  std::map<std::string, Account::Cause> causes;
  for (const faults::Strike& strike : injector_.strikes()) ++causes[strike.name].strikes;
  for (const auto& [fault, tally] : tallies_) {
    causes[fault].operations = tally.operations;
    causes[fault].downtime = Scale(1s, tally.seconds / static_cast<double>(std::max<int64_t>(1, clients)));
  }
  Account account{.withheld = injector_.skipped(), .peak_repair = peak_repair_};
  account.causes.reserve(causes.size());
  for (const auto& [fault, cause] : causes) account.causes.emplace_back(cause).fault = fault;
  std::ranges::sort(account.causes, {},
                    [](const Account::Cause& cause) { return std::pair(-cause.downtime, cause.fault); });
  return account;
}

}  // namespace tabletop::runner
